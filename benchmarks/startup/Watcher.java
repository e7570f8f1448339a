import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** A small agent. It is shown every class that is loaded, and names those of the unnamed package. */
public class Watcher implements ClassFileTransformer {
  public static void premain(String argument, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Watcher());
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
    if (name != null && name.indexOf('/') < 0) System.out.println(name);
    return null;
  }
}
