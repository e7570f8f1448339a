# Log4j finds its callers by walking the stack and logs from an asynchronous appender; Jackson reads its configuration and binds records.
cp=$(printf '%s:' /usr/share/java/{log4j-{api,core},jackson-{annotations,core,databind}}.jar); cp=${cp%:}
compile -cp "$cp" "$here/Main.java"

vm -Dlog4j.configurationFile="$here/log4j2.json" -cp "../classes:$cp" Main
