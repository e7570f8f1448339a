# Derby, which compiles each statement to a class, fills a database, halts in a transaction, and recovers.
cp=/usr/share/java/derby.jar
compile "$here/Main.java"

vm -Dderby.system.durability=test -cp "../classes:$cp" Main fill
vm -cp "../classes:$cp" Main read
