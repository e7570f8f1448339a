import java.io.File;
import java.net.URI;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.util.jar.JarFile;
import java.util.jar.JarInputStream;

/** Loads Library from a jar within a jar, as Spring Boot would. */
public class Nested extends SecureClassLoader {
    public static void main(String[] args) throws Exception {
        var source = new CodeSource(URI.create("jar:" + new File(args[0]).toURI() + "!/inner.jar!/").toURL(), (CodeSigner[]) null);
        try (var outer = new JarFile(args[0]); var inner = new JarInputStream(outer.getInputStream(outer.getEntry("inner.jar")))) {
            while (!inner.getNextEntry().getName().endsWith("Library.class")) {}
            byte[] bytes = inner.readAllBytes();
            System.out.println(new Nested().defineClass("Library", bytes, 0, bytes.length, source));
        }
    }
}
