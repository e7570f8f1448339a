import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Consumer;

/** Loads that might leave memory behind. Each prints what the VM then holds, most in kilobytes. */
public class Metadata {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final String LONG = "x".repeat(4000);

    interface Step {
        void run(int i) throws Throwable;
    }

    static class Copies extends ClassLoader {
        static { registerAsParallelCapable(); }

        Map<String, byte[]> files = Map.of();

        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!files.containsKey(name)) return super.loadClass(name, resolve);
            return findLoadedClass(name) instanceof Class<?> known ? known : define(files.get(name));
        }
    }

    /** It has a member and a constant that no other has. */
    static byte[] file(String name, int i, Consumer<ClassBuilder> more) {
        return ClassFile.of().build(ClassDesc.of(name), c -> {
            c.withFlags(ClassFile.ACC_PUBLIC).withField(LONG + i, CD_int, 0).constantPool().stringEntry(i + LONG);
            more.accept(c);
        });
    }

    static void refused(Class<?> expected, Step step, int i) {
        try {
            step.run(i);
        } catch (Throwable thrown) {
            if (expected.isInstance(thrown)) return;
            throw new AssertionError(thrown);
        }
        throw new AssertionError("no " + expected);
    }

    static void fail(int n) {
        refused(NoClassDefFoundError.class, i -> LOOKUP.defineClass(file("A" + i, i, c -> c.withSuperclass(ClassDesc.of("Absent")))), n);
        refused(LinkageError.class, i -> LOOKUP.defineClass(file("Metadata", i, c -> {})), n);
        refused(ClassFormatError.class, i -> LOOKUP.defineClass(file("B" + i, i, c -> c.withField(LONG + i, CD_int, 0))), n);
        refused(IncompatibleClassChangeError.class, i -> LOOKUP.defineClass(file("C" + i, i, c -> c.withMethodBody("notify", MTD_void, 1, b -> b.return_()))), n);
        refused(IllegalAccessError.class, i -> LOOKUP.defineHiddenClass(file("D" + i, i, c -> c.withSuperclass(ClassDesc.of("java.lang.Shutdown"))), false), n);
    }

    static void lookUp(int n) {
        refused(NoSuchMethodException.class, i -> LOOKUP.findStatic(Metadata.class, LONG + i, MethodType.methodType(void.class)), n);
        refused(NoSuchFieldException.class, i -> LOOKUP.findGetter(Metadata.class, i + LONG, int.class), n);
    }

    /** The look-up makes this class's loader agree with the new one on the name. */
    static void unload(int i) throws Exception {
        String name = LONG + i + ".Script";
        Class<?> script = new Copies().define(file(name, i, c -> c.withMethodBody("run", MethodTypeDesc.of(CD_void, ClassDesc.of(name)), 9, b -> b.return_())));
        LOOKUP.findStatic(script.arrayType().componentType(), "run", MethodType.methodType(void.class, script));
        LOOKUP.defineHiddenClass(file("Hidden" + i, -i, c -> {}), false);
    }

    static long resident() throws Exception {
        for (int i = 0; i < 3; i++) System.gc();
        return 4 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
    }

    static long metaspace() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace")).findAny().get().getUsage().getUsed() >> 10;
    }

    static long growth(int rounds, Step step) throws Throwable {
        for (int i = 0; i < 100; i++) step.run(i);
        long before = resident();
        for (int i = 0; i < rounds; i++) step.run(100 + i);
        return resident() - before;
    }

    /** Every hundredth stays, so that the C library cannot simply cut its heap short. */
    static long burst() throws Exception {
        long before = resident();
        List<Class<?>> all = new ArrayList<>(), survivors = new ArrayList<>();
        for (int i = 1; i <= 3000; i++) (i % 100 == 0 ? survivors : all).add(new Copies().define(file("Script", i, c -> {})));
        all.clear();
        return resident() - before - survivors.size();
    }

    /** How many more classes there are than winners. */
    static long race() throws Exception {
        byte[] file = file("Contested", 0, c -> {});
        Copies[] loaders = new Copies[200];
        Arrays.setAll(loaders, i -> new Copies());
        long[] before = {0};
        CyclicBarrier barrier = new CyclicBarrier(4);
        Runnable define = () -> {
            for (int i = 0; i < loaders.length; i++) {
                try {
                    if (i == 100 && barrier.await() == 0) before[0] = ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
                    barrier.await();
                    loaders[i].define(file).arrayType();
                } catch (LinkageError lost) {
                    continue;
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }
        };
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) threads.add(Thread.ofPlatform().start(define));
        for (Thread thread : threads) thread.join();
        return ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() - before[0] - 100;
    }

    /** What a copy of javac's classes adds. */
    static long compiler(Path root) throws Exception {
        Copies loader = new Copies();
        loader.files = new TreeMap<>();
        try (var walk = Files.walk(root.resolve("com/sun"))) {
            for (Path file : walk.filter(path -> path.toString().endsWith(".class")).toList()) {
                loader.files.put(root.relativize(file).toString().replace(".class", "").replace('/', '.'), Files.readAllBytes(file));
            }
        }
        metaspace();
        long before = metaspace();
        for (String name : loader.files.keySet()) {
            try {
                loader.loadClass(name).getDeclaredConstructors();
            } catch (LinkageError needsAnInternalPackage) {
                continue;
            }
        }
        return metaspace() - before;
    }

    public static void main(String[] args) throws Throwable {
        System.out.println(switch (args[0]) {
            case "failures" -> growth(700, Metadata::fail);
            case "look-ups" -> growth(4000, Metadata::lookUp);
            case "unloaded" -> growth(1400, Metadata::unload);
            case "burst" -> burst();
            case "race" -> race();
            default -> compiler(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/jdk.compiler"));
        });
    }
}
