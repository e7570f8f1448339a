# gRPC on Netty's epoll transport.
exec java -Djava.io.tmpdir="$TMPDIR" -cp "$built/app.jar:$jars" Statistics "$port"
