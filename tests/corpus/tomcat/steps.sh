# Tomcat serves a servlet on 127.0.0.1, registers its beans, and reloads the application, whose old loaders must be collected.
cp=$(printf '%s:' /usr/share/java/{tomcat10-embed-core,jakarta-annotation-api}.jar); cp=${cp%:}
compile -cp "$cp" "$here"/{Main,Counter}.java
mkdir -p application/WEB-INF/classes && mv ../classes/Counter.class application/WEB-INF/classes

vm --add-opens={java.base/java.{lang,io,util,util.concurrent},java.rmi/sun.rmi.transport}=ALL-UNNAMED -cp "../classes:$cp" Main
