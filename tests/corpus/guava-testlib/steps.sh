# Guava's generated conformance suites test the JDK's collections under JUnit.
cp=$(printf '%s:' /usr/share/java/{guava-testlib,guava,junit4}.jar); cp=${cp%:}
compile -cp "$cp" "$here/Main.java"

vm -ea -cp "../classes:$cp" Main
