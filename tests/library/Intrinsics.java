// Runs: 3
import static harness.Show.mix;
import static harness.Show.show;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32;

/** Library methods that a VM may replace with its own code must still give the library's answers. */
public class Intrinsics {
    static final long[] LONGS = {0, 1, -1, 2, 255, -256, 1L << 31, 0xFFFFFFFFL, Integer.MIN_VALUE, Integer.MAX_VALUE, 0x123456789ABCDEF0L, Long.MIN_VALUE, Long.MAX_VALUE};
    static final double[] DOUBLES = {0.0, -0.0, 0.5, -0.5, 0.49999999999999994, 1.5, -2.5, 4, 1e18, -1e300, Double.MIN_VALUE, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN};

    static void bits(long j) {
        int i = (int) j;
        show(Integer.bitCount(i), Long.bitCount(j), Integer.numberOfLeadingZeros(i), Long.numberOfLeadingZeros(j), Integer.numberOfTrailingZeros(i),
                Long.numberOfTrailingZeros(j), Integer.reverseBytes(i), Long.reverseBytes(j), Short.reverseBytes((short) i), (int) Character.reverseBytes((char) i),
                Integer.reverse(i), Math.abs(i), Math.abs(j), Float.floatToRawIntBits(Float.intBitsToFloat(i)), Double.doubleToLongBits(Double.longBitsToDouble(j)));
    }

    static long pairs(long a, long b) {
        int x = (int) a, y = (int) b;
        long sum = 0;
        for (long result : new long[] {Math.min(x, y), Math.max(x, y), Math.min(a, b), Math.max(a, b), Math.multiplyHigh(a, b), Math.unsignedMultiplyHigh(a, b),
            Integer.compareUnsigned(x, y), Long.compareUnsigned(a, b), Integer.rotateLeft(x, y), Long.rotateRight(a, y), Long.compress(a, b)}) {
            sum = mix(sum, result);
        }
        for (int operation = 0; operation < 6; operation++) {
            try {
                sum = mix(sum, switch (operation) {
                    case 0 -> Math.addExact(x, y);
                    case 1 -> Math.subtractExact(a, b);
                    case 2 -> Math.multiplyExact(x, y);
                    case 3 -> Math.multiplyExact(a, b);
                    case 4 -> Long.divideUnsigned(a, b);
                    default -> Integer.remainderUnsigned(x, y);
                });
            } catch (ArithmeticException e) {
                sum = mix(sum, operation);
            }
        }
        return sum;
    }

    /** Math's transcendental functions may differ by an ulp between VMs, which rounding to float hides. */
    static void reals(double d) {
        float f = (float) d;
        show(Math.sqrt(d), Math.abs(d), Math.abs(f), Math.floor(d), Math.ceil(d), Math.rint(d), Math.round(d), Math.round(f), Math.signum(d), Math.copySign(1, -d) * d,
                Math.min(d, 0.0), Math.max(-0.0, d), Math.min(f, -0f), Math.max(f, 0f), Math.fma(d, d, 0.1), Double.isFinite(d), Float.floatToFloat16(f), StrictMath.sin(d));
        show((float) Math.sin(d), (float) Math.cos(d), (float) Math.tan(d), (float) Math.exp(d), (float) Math.log(d), (float) Math.log10(d), (float) Math.pow(d, 0.5), (float) Math.pow(-1, d));
    }

    public static void main(String[] args) throws Exception {
        long checksum = 0;
        for (long a : LONGS) {
            bits(a);
            for (long b : LONGS) checksum = mix(checksum, pairs(a, b));
        }
        show(checksum);
        for (double d : DOUBLES) reals(d);

        Random random = new Random(1);
        for (int bits : new int[] {31, 33, 64, 500, 3000}) {
            BigInteger a = new BigInteger(bits, random), b = new BigInteger(bits + 40, random).setBit(0);
            show(a.multiply(b).hashCode(), a.pow(2).hashCode(), a.modPow(BigInteger.valueOf(65537), b).hashCode(), a.shiftLeft(37).shiftRight(5).toString().hashCode());
        }
        byte[] data = new byte[1000];
        random.nextBytes(data);
        int[] numbers = random.ints(500).sorted().toArray();
        CRC32 crc = new CRC32();
        crc.update(data, 3, 990);
        show(crc.getValue(), Arrays.hashCode(data), Arrays.hashCode(numbers), Arrays.mismatch(numbers, Arrays.copyOf(numbers, 499)),
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(data)));
        show(System.identityHashCode(null), System.identityHashCode(data) == data.hashCode(), data.hashCode() >= 0);
    }
}
