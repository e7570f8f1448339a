# Jython compiles and runs a script with generators, threads, its standard library and a subclass of a Java class.
vm --enable-native-access=ALL-UNNAMED -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni -Dpython.home=/usr/share/jython \
  -Dpython.cachedir.skip=true -cp /usr/share/java/jython.jar org.python.util.jython -B -S "$here/queens.py"
