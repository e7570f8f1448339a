# H2 loads a file database from four threads, reopens it and runs analytic queries.
cp=/usr/share/java/h2.jar
compile -cp "$cp" "$here/Main.java"

vm -cp "../classes:$cp" Main "$here/queries.sql"
