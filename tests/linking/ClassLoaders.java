import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

/** Delegation, identity by loader, laziness, and the errors of defining and finding classes. */
public class ClassLoaders {
    public static class Counter implements IntSupplier {
        static int count;

        @Override public int getAsInt() { return ++count; }
    }

    public static class Lazy implements Runnable {
        @Override public void run() {
            show("running");
            new Dependency().toString();
        }
    }

    public static class Dependency extends Root {}
    public static class Root {}

    static class Logging extends Loader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("ClassLoaders$")) show("asked for", name);
            return super.loadClass(name, resolve);
        }

        boolean hasRecorded(String name) { return findLoadedClass(name) != null; }
    }

    static <T> T create(ClassLoader loader, Class<?> original) throws Exception {
        return (T) loader.loadClass(original.getName()).getConstructor().newInstance();
    }

    /** A loader with its own Lazy, that answers for Dependency as `answer` does. */
    static void misbehave(String label, Callable<Class<?>> answer) throws Exception {
        Loader loader = new Loader() {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!name.equals(Dependency.class.getName())) return super.loadClass(name, resolve);
                show("asked");
                try {
                    return answer.call();
                } catch (ClassNotFoundException | RuntimeException e) {
                    throw e;
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }
        };
        Runnable lazy = create(loader.copy(Lazy.class.getName()), Lazy.class);
        effect(label, lazy::run);
    }

    public static void main(String[] args) throws Exception {
        String counter = Counter.class.getName();
        Loader first = new Loader().copy(counter), second = new Loader().copy(counter);
        IntSupplier a = create(first, Counter.class), b = create(second, Counter.class);
        show(a.getAsInt(), a.getAsInt(), b.getAsInt(), a.getClass() == b.getClass(), a instanceof Counter);
        show(a.getClass().getClassLoader() == first, a.getClass().getModule() == first.getUnnamedModule(),
                Class.forName("[[L" + counter + ";", false, first) == a.getClass().arrayType().arrayType(),
                a.getClass().arrayType().getClassLoader() == first, Class.forName(counter, true, new Loader(second)) == b.getClass());

        Logging logging = new Logging();
        logging.copy(Lazy.class.getName(), Dependency.class.getName());
        Runnable lazy = create(logging, Lazy.class);
        lazy.run();
        lazy.run();
        show("initiating loader", logging.hasRecorded(Root.class.getName()), logging.hasRecorded(counter));

        byte[] classFile = Loader.classFile(counter);
        value("twice", () -> first.define(counter, classFile));
        value("wrong name", () -> new Loader().define("Other", classFile));
        value("no name", () -> new Loader().define(null, classFile));
        value("java package", () -> new Loader().define(null, ClassFile.of().build(ClassDesc.of("java.lang.Intruder"), c -> {})));
        value("no superclass", () -> new Loader(null).define(null, Loader.classFile(Dependency.class.getName())));
        for (String name : List.of("", "int", "[I", "[[Ljava.lang.String;", "[V", "[", "[Lno.Such;", "java/lang/String", "Ljava.lang.String;", "[".repeat(256) + "I")) {
            value("forName", () -> Class.forName(name));
        }
        misbehave("not found", () -> { throw new ClassNotFoundException(); });
        misbehave("null", () -> null);
        misbehave("another class", () -> String.class);
        misbehave("unchecked", () -> { throw new IllegalStateException(); });
        show(String.class.getClassLoader(), Class.forName("java.sql.Date").getClassLoader().getName(), ClassLoaders.class.getClassLoader().getName());
    }
}
