# JNA calls the C library through libffi: registered natives, structs, errno, and callbacks, one on a thread that C starts.
cp=/usr/share/java/jna.jar
compile -cp "$cp" "$here/Main.java"

vm --enable-native-access=ALL-UNNAMED -cp "../classes:$cp" Main
