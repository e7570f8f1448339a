# Jetty serves 800 requests on 127.0.0.1 to the JDK's HTTP client: plain, gzip, asynchronous and failing.
cp=$(printf '%s:' /usr/share/java/{jetty9-server,jetty9-servlet,jetty9-security,jetty9-http,jetty9-io,jetty9-util,servlet-api}.jar); cp=${cp%:}
compile -cp "$cp" "$here/Main.java"

vm -Djava.net.preferIPv4Stack=true -cp "../classes:$cp" Main
