// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** Sorting, and the functions of single numbers that compiled code has in line or leaves to the runtime. */
public class NumberRoutines {
    static final Random random = new Random(7);
    static final double[] MAGNITUDES = {0, Double.MIN_VALUE, Double.MIN_NORMAL, 1e-20, 0.1, 1, Math.PI / 2, Math.PI, 8, 20, 1000, 1e22,
        Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};

    static long exactly(long a, long b) {
        double x = a % 3 == 0 ? MAGNITUDES[Math.floorMod(a >> 8, MAGNITUDES.length)] * Long.signum(b) : Math.scalb((double) a, (int) b % 70);
        double y = b % 5 == 0 ? MAGNITUDES[Math.floorMod(b >> 8, MAGNITUDES.length)] : b >> a;
        double multiple = y * (a >> b);  // Next to one, the quotient's rounding can mislead.
        float any = Float.intBitsToFloat((int) a);  // What becomes of the bits of a NaN depends on the processor.
        return mix(Arrays.hashCode(new double[] {x % y, (float) x % (float) y, multiple % y, Math.nextDown(multiple) % y,
                Math.signum(x), Math.signum((float) x)}),
            Arrays.hashCode(new long[] {Float.isNaN(any) ? 0 : Float.floatToFloat16(any), Float.floatToFloat16((int) b / 8192f),
                    Float.floatToIntBits(Float.float16ToFloat((short) a)), Long.compress(a, b), Long.expand(a, b), Integer.compress((int) a, (int) b), Integer.expand((int) a, (int) b),
                Long.reverse(a), Integer.reverse((int) b), Short.reverseBytes((short) a), Character.reverseBytes((char) a)}));
    }

    static long sorted(int size, IntUnaryOperator shape) {
        int[] ints = new int[size + 2];
        long[] longs = new long[size + 2];
        float[] floats = new float[size + 2];
        double[] doubles = new double[size + 2];
        for (int i = 0; i < ints.length; i++) {
            ints[i] = shape.applyAsInt(i);
            longs[i] = (long) ints[i] << 32 | ints[i] & 3;
            doubles[i] = size % 3 == 0 && i % 4 == 0 ? MAGNITUDES[i % MAGNITUDES.length] * (i % 8 - 2) : ints[i];
            floats[i] = (float) doubles[i];
        }
        Arrays.sort(ints, 1, size + 1);
        Arrays.sort(longs, 1, size + 1);
        Arrays.sort(floats, 1, size + 1);
        Arrays.sort(doubles, 1, size + 1);
        return mix(mix(Arrays.hashCode(ints), Arrays.hashCode(longs)), mix(Arrays.hashCode(floats), Arrays.hashCode(doubles)));
    }

    public static void main(String[] args) {
        long checksum = 0;
        for (int i = 0; i < 3000; i++) checksum = mix(checksum, exactly(random.nextLong(), random.nextLong()));
        show("exact", checksum);

        // What begins with a run is left to the library, which asks for partitions.
        for (IntUnaryOperator shape : List.<IntUnaryOperator>of(i -> random.nextInt(), i -> random.nextInt(3) + Integer.MAX_VALUE - 1, i -> -i,
                i -> i < 20 ? i : random.nextInt(), i -> i < 20 ? 0 : random.nextInt(4), i -> i % 100)) {
            checksum = 0;
            for (int size = 0; size < 1500; size += 1 + size / 4) checksum = mix(checksum, sorted(size, shape));
            show("sorted", checksum);
        }
        show("too many for one leaf", sorted(33_001, i -> random.nextInt()));
    }
}
