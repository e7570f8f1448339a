# JRuby compiles a script to invokedynamic code, with fibers, threads, regular expressions and POSIX calls through its own JNI library.
vm --enable-native-access=ALL-UNNAMED --add-opens=java.base/{java.io,sun.nio.ch}=ALL-UNNAMED -Xss2m \
  -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni -Djruby.home=/usr/share/jruby -Djruby.compile.invokedynamic=true \
  -cp /usr/share/jruby/lib/jruby.jar org.jruby.Main --disable-gems "$here/words.rb"
