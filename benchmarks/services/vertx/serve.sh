# Vert.x Web, with its event bus.
exec java -Djava.io.tmpdir="$TMPDIR" -cp "$built/app.jar:$jars" Boards "$port"
