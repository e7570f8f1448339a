// Override: -XX:GCStressInterval=19999
import static harness.Show.show;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.LongBinaryOperator;

/** Methods that the compiler expands itself, on edge values, before and after it does. */
public class Intrinsics {
    static final long[] EDGES = {
        0, 1, -1, 2, 31, 32, 63, 64, 0x80, 0xffff, Integer.MAX_VALUE, Integer.MIN_VALUE, 0x7fc00000,
        Long.MAX_VALUE, Long.MIN_VALUE, 0x0123456789abcdefL, bits(0.5), bits(-0.5), bits(2.5), bits(-1e300),
        bits(Double.NaN), bits(Double.POSITIVE_INFINITY),
    };
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final Object[] THINGS = {null, "text", 1, new int[3], new String[] {"a", "b"}, new Object[] {"c", 2}};
    static final Class<?>[] CLASSES = {int.class, Object.class, Number.class, Comparable.class, Object[].class};

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static double real(long bits) {
        return Double.longBitsToDouble(bits);
    }

    static <T> T pick(T[] values, long key) {
        return values[Math.floorMod(key, values.length)];
    }

    static void run(String name, LongBinaryOperator operation) {
        long first = 0;
        for (int round = 0; round < 40; round++) {
            long hash = 0;
            for (long a : EDGES) {
                for (long b : EDGES) {
                    try {
                        hash = hash * 31 + operation.applyAsLong(a, b);
                    } catch (RuntimeException e) {
                        hash = hash * 31 + e.getClass().getName().length();
                    }
                }
            }
            if (round == 0) first = hash;
            if (hash != first) show(name, "changed in round", round);
        }
        show(name, first);
    }

    static long atomics(long a, long b) {
        int[] ints = {(int) a};
        long[] longs = {a};
        byte[] bytes = {(byte) a};
        Object[] objects = {pick(THINGS, a)};
        long sum = (int) INTS.getAndAdd(ints, 0, (int) b) + (long) LONGS.getAndSet(longs, 0, b);
        sum += (int) INTS.compareAndExchange(ints, 0, (int) b, 7);
        BYTES.getAndAdd(bytes, 0, (byte) b);
        sum += LONGS.compareAndSet(longs, 0, a, 9L) ? 100 : 200;
        sum += OBJECTS.compareAndSet(objects, 0, pick(THINGS, b), "swapped") ? 1000 : 2000;
        sum += OBJECTS.getAndSet(objects, 0, null) instanceof String ? 1 : 2;
        INTS.setVolatile(ints, 0, (int) INTS.getAcquire(ints, 0) + 1);
        return sum + ints[0] + longs[0] + bytes[0];
    }

    static long buffers(ByteBuffer buffer, long a, long b) {
        buffer.putLong(1, a).putShort(9, (short) b).put(11, (byte) -2);
        return buffer.getInt(3) + buffer.getChar(9) + buffer.get(11) + buffer.getLong((int) b);
    }

    static long copy(long a, long b) {
        Object[] to = b % 2 == 0 ? new String[3] : new Object[3];
        System.arraycopy(pick(THINGS, a), (int) (b >> 5), to, 1, (int) a & 3);
        return (to[1] == null ? 0 : 1) + (to[2] == null ? 0 : 2);
    }

    public static void main(String[] args) {
        run("int bits", (a, b) -> Integer.bitCount((int) a) + 100 * Integer.numberOfLeadingZeros((int) a)
                + 10000 * Integer.numberOfTrailingZeros((int) b) + Integer.reverseBytes((int) b));
        run("long bits", (a, b) -> Long.bitCount(a) + 100 * Long.numberOfLeadingZeros(a)
                + 10000 * Long.numberOfTrailingZeros(b) + Long.reverseBytes(b));
        run("rotate", (a, b) -> Integer.rotateLeft((int) a, (int) b) + 3L * Integer.rotateRight((int) a, (int) b)
                + Long.rotateLeft(a, 70) + 5 * Long.rotateRight(a, (int) b));
        run("order", (a, b) -> Math.min(a, b) + 3 * Math.max((int) a, (int) b) + Math.abs(a) + Math.abs((int) b));
        run("high", (a, b) -> Math.multiplyHigh(a, b) + 3 * Math.unsignedMultiplyHigh(a, b));
        run("round", (a, b) -> bits(Math.floor(real(a))) + 3 * bits(Math.ceil(real(b))) + 5 * bits(Math.rint(real(a))));
        run("real", (a, b) -> bits(Math.sqrt(real(a))) + 3 * bits(Math.abs(real(b))) + bits(real(a) % real(b))
                + Float.floatToIntBits(Math.abs(Float.intBitsToFloat((int) a))));
        run("fma", (a, b) -> bits(Math.fma((int) a / 3.0, b % 1000, 0.1)) + bits(Math.fma((short) a, 0.1f, (byte) b)));
        run("real order", (a, b) -> bits(Math.min(real(a), real(b))) + 3 * bits(Math.max(real(a), real(b)))
                + 5 * bits(Math.min(0f * a, 0f * b)) + 7 * bits(Math.max(0f * a, (float) real(b))));
        run("exact product", (a, b) -> Math.multiplyExact(a, b) + Math.multiplyExact(a >> 33, (int) b));
        run("square", (a, b) -> bits(Math.pow(real(a), 2)));
        run("clone", (a, b) -> {
            long[] longs = {a, b}, copy = longs.clone();
            longs[0]++;
            return copy[0] + 3 * copy[1] + Array.getLength(copy) + new String[(int) a & 0x3fff].clone().length;
        });
        run("assignable", (a, b) -> (Number.class.isAssignableFrom(Long.class) ? a : b) + (Object.class.isAssignableFrom(int.class) ? 1 : 0)
                + (int.class.isAssignableFrom(long.class) ? 2 : 0) + (Object.class.isAssignableFrom(Runnable.class) ? 4 : 0));
        run("caller", (a, b) -> MethodHandles.lookup().lookupClass().getName().length());
        run("saturate", (a, b) -> (long) real(a) + (int) real(b) + (long) Float.intBitsToFloat((int) b));
        run("index", (a, b) -> Objects.checkIndex((int) a, (int) b) + Objects.checkIndex(a, b));
        run("chars", (a, b) -> new StringBuilder("\u20acx").append((char) a).reverse().charAt((int) b));
        run("instance", (a, b) -> pick(CLASSES, a).isInstance(pick(THINGS, b)) ? 1 : 0);
        run("class", (a, b) -> pick(THINGS, a).getClass().getName().length());
        run("new array", (a, b) -> Array.getLength(Array.newInstance(String.class, (int) (a % 9))));
        run("copy", Intrinsics::copy);
        run("atomics", Intrinsics::atomics);
        ByteBuffer[] buffers = {ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16)};
        run("buffers", (a, b) -> buffers(pick(buffers, a), a, b));
        run("identity", (a, b) -> {
            Object object = a == 0 ? null : new Object();
            WeakReference<Object> weak = new WeakReference<>(object);
            boolean same = System.identityHashCode(object) == Objects.hashCode(object) && weak.refersTo(object)
                    && weak.get() == object;
            Reference.reachabilityFence(object);
            return same ? Thread.currentThread().getName().length() : -1;
        });
    }
}
