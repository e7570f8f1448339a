import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.function.IntUnaryOperator;

/** Each method is compiled on the strength of something that another run can change. It is an agent too. */
public class Hot {
    static final int FACTOR = Integer.getInteger("factor", 3);
    static final long SEED = System.nanoTime();
    static final boolean DOUBLES = Boolean.getBoolean("doubles");

    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static class Late {
        static int value;

        static {
            System.out.println("Late is initialised");
            value = 5;
        }
    }

    // Finding premain loads the classes of all parameters, before the agent could change them.
    static int viaLibrary(Object part, int i) { return ((Part) part).weight + Part.scale(i) + Part.word().charAt(0); }

    static int viaProperty(int i) { return i * FACTOR; }

    static int viaFlag(int i) { return DOUBLES ? 2 * i : i; }

    static long viaSeed(int i) { return SEED + i; }

    static int viaHierarchy(Shape shape) { return shape.sides(); }

    static int viaLambda(IntUnaryOperator function, int i) { return function.applyAsInt(i) + ("n" + i).length(); }

    static int viaInitializer(boolean isTime) { return isTime ? Late.value : 1; }

    static int viaVectors(int[] values) {
        int sum = 0;
        for (int value : values) sum += value * value;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int squaresFrom = Integer.getInteger("squares", -1), lateFrom = Integer.getInteger("late", 5);
        Shape shape = new Shape();
        Part part = new Part();
        int[] values = new int[100];
        long[] sums = new long[7];
        for (int i = 0; i < 40_000; i++) {
            if (i == squaresFrom) shape = (Shape) Class.forName("Hot$Square").getDeclaredConstructor().newInstance();
            if (i == lateFrom) System.out.println("before Late");
            values[i % values.length] = i;
            sums[0] += viaLibrary(part, i);
            sums[1] += viaProperty(i) + viaFlag(i);
            sums[2] += viaSeed(i) - Hot.class.getDeclaredField("SEED").getLong(null);
            sums[3] += viaHierarchy(shape);
            sums[4] += viaLambda(x -> x ^ squaresFrom, i);
            sums[5] += viaInitializer(i >= lateFrom && i % 2 == 0);
            sums[6] += viaVectors(values);
        }
        System.out.println(java.util.Arrays.toString(sums));
    }

    static byte[] edit(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace("plain", "fancy").getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Edits Part: as it is loaded, or afterwards by the way that the argument names. */
    public static void premain(String way, Instrumentation instrumentation) throws Exception {
        Class<?> loaded = way == null ? null : Class.forName("Part");
        if ("redefine".equals(way)) {
            instrumentation.redefineClasses(new ClassDefinition(loaded, edit(loaded.getResourceAsStream("Part.class").readAllBytes())));
            return;
        }
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
                return "Part".equals(name) ? edit(bytes) : null;
            }
        }, true);
        if (loaded != null) instrumentation.retransformClasses(loaded);
    }
}
