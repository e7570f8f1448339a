# SQLite through JNI: bulk inserts, blobs, callbacks into Java and readers on three threads.
cp=/usr/share/java/sqlite-jdbc.jar
compile -cp "$cp" "$here/Main.java"

export SQLITE_TMPDIR=$PWD/tmp
vm --enable-native-access=ALL-UNNAMED -Djava.library.path="/usr/lib/$(uname -m)-linux-gnu/jni" -cp "../classes:$cp" Main
