import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;

import harness.Loader;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Arguments of every type on both sides of the last argument register, through every kind of call. */
public class ManyArguments {
    interface Mixer {
        double mix(byte b, long j, Object o, float f, double d, char c, long k, String t, short s, boolean z, double e, int[] a);
    }

    static class Adder implements Mixer {
        @Override
        public double mix(byte b, long j, Object o, float f, double d, char c, long k, String t, short s, boolean z, double e, int[] a) {
            int[] fresh = new int[a[0] & 15]; // A collection here must find the arguments.
            return b + 2 * j + 3 * o.hashCode() + 5 * f + 7 * d + 11 * c + 13 * k + 17 * t.length() + 19 * s + (z ? 23 : 0) + 29 * e + a[0] + fresh.length;
        }
    }

    static class Swapper extends Adder {
        @Override
        public synchronized double mix(byte b, long j, Object o, float f, double d, char c, long k, String t, short s, boolean z, double e, int[] a) {
            return super.mix((byte) s, k, t, (float) e, f, c, j, o.toString(), b, !z, d, a) - j;
        }
    }

    /** A long that begins in the last register slot. */
    static long straddle(int a, int b, int c, int d, int e, long f, int g) {
        return a + 2L * b + 3L * c + 5L * d + 7L * e + 11 * f + 13L * g;
    }

    static long rotate(int depth, long a, int b, long c, int d, long e, int f, long g, int h, float x, double y) {
        return depth == 0 ? a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + (long) (x - y) : rotate(depth - 1, c, d, e, f, g, h, a, b, (float) y, x) + depth;
    }

    static class Late {
        static { System.gc(); }

        /** The first call initialises the class, with its arguments already on their way. */
        static String join(String a, long b, String c, double d, String e, String f, String g) { return Arrays.asList(a, b, c, d, e, f, g).toString(); }
    }

    /** A method with 255 slots of arguments, the most there can be, called in a loop. */
    static Method largest() throws Exception {
        List<ClassDesc> parameters = new ArrayList<>(Collections.nCopies(127, CD_long));
        parameters.add(CD_int);
        MethodTypeDesc type = MethodTypeDesc.of(CD_long, parameters);
        return new Loader().build("Generated", c -> c.withFlags(ACC_PUBLIC)
                .withMethodBody("callee", type, ACC_STATIC, code -> {
                    code.iload(254).i2l();
                    for (int slot = 0; slot < 254; slot += 2) code.ldc(31L).lmul().lload(slot).ladd();
                    code.lreturn();
                })
                .withMethodBody("run", MethodTypeDesc.of(CD_long, CD_int), ACC_PUBLIC | ACC_STATIC, code -> {
                    for (long i = 0; i < 127; i++) code.iload(0).i2l().ldc(i << 33).ladd();
                    code.iload(0).invokestatic(ClassDesc.of("Generated"), "callee", type).lreturn();
                })).loadClass("Generated").getMethod("run", int.class);
    }

    public static void main(String[] args) throws Exception {
        Adder adder = new Adder();
        Mixer[] mixers = {adder, new Swapper(), adder::mix};
        Method largest = largest();
        double mixed = 0;
        long checksum = 0;
        for (int i = 0; i < 20_000; i++) {
            mixed += mixers[i % 3].mix((byte) i, -3L << 33, "o", i / 4f, -i, (char) -i, i, "tt", (short) (i * 9), i % 2 == 0, 0.5, new int[] {i});
            checksum = checksum * 31 + straddle(i, -1, 2, -3, 4, (long) -i << 32, 6) + rotate(i % 5, i, 1, -2, 3, 1L << 40, 5, 6, -7, 8.5f, i);
            if (i % 4 == 0) checksum += (long) largest.invoke(null, i);
        }
        show(mixed, checksum, Late.join("a".repeat(2), 1, "c".repeat(2), 2, "e".repeat(2), "f".repeat(2), "g".repeat(2)));
    }
}
