# Three JNI libraries work on arrays in critical sections, from four threads, while the collector runs.
cp=$(printf '%s:' /usr/share/java/{lz4-java,zstd-jni,snappy-java}.jar); cp=${cp%:}
compile -cp "$cp" "$here/Main.java"

vm -Xmx64m --enable-native-access=ALL-UNNAMED -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni:/usr/lib/x86_64-linux-gnu \
  -cp "../classes:$cp" Main
