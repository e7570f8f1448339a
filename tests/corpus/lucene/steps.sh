# Lucene indexes 8000 documents from four threads into memory-mapped files, merges and searches them.
cp=$(printf '%s:' /usr/share/java/lucene-{core,analyzers-common,queryparser}-8.7.0.jar); cp=${cp%:}
compile -cp "$cp" "$here/Main.java"

vm -cp "../classes:$cp" Main
