// Runs: 3
import static harness.Show.mix;
import static harness.Show.show;

/** Every int and long operation, on every pair of edge values. */
public class IntegerArithmetic {
    static final int[] INTS = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, 128, 255, -128, -129, 32767, 32768, 65535, 65536,
        123456789, -987654321, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1,
    };
    static final long[] LONGS = {
        0, 1, -1, 2, -2, 10, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32, -1L << 32,
        0xFFFFFFFFL, 0x123456789ABCDEFL, -0x123456789ABCDEFL, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1,
    };
    static final String[] OPERATORS = {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "compare", "branch"};

    static int apply(int operator, int a, int b) {
        return switch (operator) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> a & b;
            case 6 -> a | b;
            case 7 -> a ^ b;
            case 8 -> a << b;
            case 9 -> a >> b;
            case 10 -> a >>> b;
            case 11 -> (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a >= b ? 16 : 0) | (a > b ? 32 : 0);
            default -> (a < 0 ? 1 : 0) | (a <= 0 ? 2 : 0) | (a == 0 ? 4 : 0) | (b != 0 ? 8 : 0) | (b >= 0 ? 16 : 0) | (b > 0 ? 32 : 0);
        };
    }

    static long apply(int operator, long a, long b) {
        return switch (operator) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> a & b;
            case 6 -> a | b;
            case 7 -> a ^ b;
            case 8 -> a << b;
            case 9 -> a >> b;
            case 10 -> a >>> b;
            case 11 -> (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a >= b ? 16 : 0) | (a > b ? 32 : 0);
            default -> a < 0 ? b : a == 0 ? -b : ~b;
        };
    }

    static int increments(int x) {
        x += 127;
        x -= 128;
        x += 32767;
        x -= 32768;
        x += 100_000;
        return x++ + ++x;
    }

    public static void main(String[] args) {
        for (int operator = 0; operator < OPERATORS.length; operator++) {
            long ints = 0, longs = 0;
            int thrown = 0;
            for (int a : INTS) {
                for (int b : INTS) {
                    try {
                        ints = mix(ints, apply(operator, a, b));
                    } catch (ArithmeticException e) {
                        thrown++;
                    }
                }
            }
            for (long a : LONGS) {
                for (long b : LONGS) {
                    try {
                        longs = mix(longs, apply(operator, a, b));
                    } catch (ArithmeticException e) {
                        thrown++;
                    }
                }
            }
            show(OPERATORS[operator], ints, longs, thrown);
        }
        for (int a : INTS) show(a, -a, (byte) a, (int) (char) a, (short) a, (long) a, increments(a));
        for (long a : LONGS) show(a, -a, (int) a, (long) (int) a, (int) a == 0, (int) a >>> 1);
    }
}
