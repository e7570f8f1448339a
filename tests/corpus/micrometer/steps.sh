# Micrometer's binders read the JVM's beans, and must recognise its pools and collectors.
compile -cp "$jars" "$here/Main.java"
vm -cp "$jars:../classes" Main
