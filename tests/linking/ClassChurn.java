// Options: -Xmx64m
// Override: -XX:GCStressInterval=20011
import harness.Loader;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Threads define, run and forget classes with no call of System.gc(), and share their callers' compiled code. */
public class ClassChurn {
    public static class Adder implements IntUnaryOperator {
        static final int[] STEP = {Integer.parseInt(Adder.class.getClassLoader().getParent().getName())};

        public int applyAsInt(int x) { return x + STEP[0]; }
    }

    public static class Doubler implements IntUnaryOperator {
        final IntUnaryOperator first = new Adder();

        public int applyAsInt(int x) { return 2 * first.applyAsInt(x); }
    }

    /** A long attribute makes the class much bigger than what it leaves in the heap. */
    static final byte[] BALLAST = java.lang.classfile.ClassFile.of().build(java.lang.constant.ClassDesc.of("Ballast"),
            b -> b.with(java.lang.classfile.attribute.SourceDebugExtensionAttribute.of(new byte[60_000])));
    static final byte[] ADDER = Loader.classFile("ClassChurn$Adder");
    static final byte[] DOUBLER = Loader.classFile("ClassChurn$Doubler");

    static long sum(IntUnaryOperator operator) {
        long sum = 0;
        for (int i = 0; i < 300; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    static String churn(int thread) {
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        IntUnaryOperator[] recent = new IntUnaryOperator[7];
        Arrays.fill(recent, IntUnaryOperator.identity());
        long total = 0;
        for (int i = 0; i < 500; i++) {
            Loader loader = new Loader(new ClassLoader("" + i, null) {});
            loaders.add(new WeakReference<>(loader));
            loader.define("Ballast", BALLAST);
            loader.add("ClassChurn$Adder", ADDER).add("ClassChurn$Doubler", DOUBLER);
            try {
                recent[i % recent.length] = (IntUnaryOperator) loader
                        .loadClass(i % 3 == thread ? "ClassChurn$Adder" : "ClassChurn$Doubler").getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
            for (IntUnaryOperator operator : recent) total += sum(operator);
        }
        if (thread == 0) firstLoaders = loaders;
        return "thread " + thread + ": " + total;
    }

    static volatile List<WeakReference<ClassLoader>> firstLoaders;

    public static void main(String[] args) throws Exception {
        IntStream.range(0, 3).parallel().mapToObj(ClassChurn::churn).forEachOrdered(System.out::println);
        // More of the same, until the classes alone have brought about their own unloading.
        for (int i = 0; i < 10_000 && !firstLoaders.getFirst().refersTo(null); i++) new Loader().define("Ballast", BALLAST);
        System.out.println("the first is gone: " + firstLoaders.getFirst().refersTo(null));
    }
}
