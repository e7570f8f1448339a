// Compiles a few generated classes with javac, in the process and in memory: generics, lambdas,
// records, switches and streams.

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

public class Main {
  static Work work() throws Exception {
    String[] texts = Inputs.variants("Store.java.txt", 6);
    var sources = new ArrayList<JavaFileObject>();
    for (int i = 0; i < texts.length; i++) {
      sources.add(SimpleJavaFileObject.forSource(URI.create("memory:///Store" + i + ".java"), texts[i]));
    }
    var compiler = ToolProvider.getSystemJavaCompiler();
    var classes = new TreeMap<String, ByteArrayOutputStream>();
    var standard = compiler.getStandardFileManager(null, null, null);
    var files =
        new ForwardingJavaFileManager<JavaFileManager>(standard) {
          @Override
          public JavaFileObject getJavaFileForOutput(
              Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///" + name), kind) {
              @Override
              public OutputStream openOutputStream() {
                return classes.computeIfAbsent(name, key -> new ByteArrayOutputStream());
              }
            };
          }
        };
    var options = List.of("-proc:none", "-g", "--limit-modules", "java.base");
    return () -> {
      classes.clear();
      if (!compiler.getTask(null, files, null, options, null, sources).call()) {
        throw new AssertionError("the sources do not compile");
      }
      long sum = 0;
      for (var bytes : classes.values()) sum = Work.mix(sum, Arrays.hashCode(bytes.toByteArray()));
      return sum;
    };
  }
}
