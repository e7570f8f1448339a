# Mockito's inline mock maker attaches an agent from a second VM, and retransforms final classes, the JDK's too.
cp=$(printf '%s:' /usr/share/java/{mockito-core,byte-buddy,byte-buddy-agent,objenesis}.jar)../classes
# This Mockito cannot read a class that has nestmates.
compile --release 8 -Xlint:-options -cp "$cp" "$here/Main.java"
mkdir -p ../classes/mockito-extensions
echo mock-maker-inline >../classes/mockito-extensions/org.mockito.plugins.MockMaker

# This Byte Buddy is older than the JDK's class files.
vm -Dnet.bytebuddy.experimental=true -cp "$cp" Main
