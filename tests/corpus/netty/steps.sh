# Netty echoes compressed frames on 127.0.0.1 over eight connections, with epoll selectors and pooled direct buffers.
cp=$(printf '%s:' /usr/share/java/{netty-{buffer,codec,common,handler,resolver,transport},jctools-core}.jar); cp=${cp%:}
compile -cp "$cp" "$here/Main.java"

vm --sun-misc-unsafe-memory-access=allow -cp "../classes:$cp" Main
