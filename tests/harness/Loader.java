package harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A class loader that defines the classes given to it, on demand, and leaves the rest to its parent. */
public class Loader extends ClassLoader {
    private final Map<String, byte[]> classFiles = new HashMap<>();

    public Loader() {
        this(Loader.class.getClassLoader());
    }

    public Loader(ClassLoader parent) {
        super("test", parent);
    }

    /** The class file of a class on the class path. */
    public static byte[] classFile(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/').concat(".class"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Loader add(String name, byte[] classFile) {
        classFiles.put(name, classFile);
        return this;
    }

    /** Adds this loader's own copies of classes on the class path. */
    public Loader copy(String... names) {
        for (String name : names) add(name, classFile(name));
        return this;
    }

    /** Adds a class that javac would not produce. */
    public Loader build(String name, Consumer<ClassBuilder> body) {
        return add(name, ClassFile.of().build(ClassDesc.of(name), body));
    }

    /** Defines a class at once. A null name is taken from the class file. */
    public Class<?> define(String name, byte[] classFile) {
        return defineClass(name, classFile, 0, classFile.length);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] classFile = classFiles.get(name);
        if (classFile == null) return super.loadClass(name, resolve);
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name, classFile);
        }
    }
}
