// Runs: 3
import static harness.Show.mix;
import static harness.Show.show;

/** Floating-point operations and conversions at NaN, the infinities, the zeros and the ends of each range. */
public class FloatingPoint {
    static final double[] VALUES = {
        0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, 0.1, 3, -7.75, 1e10, -1e10, 1e19, -1e19, 1e300, 16777217, 2147483647,
        2147483648.0, -2147483648.0, -2147483649.0, 0x1p63, -0x1p63, Float.MAX_VALUE, Float.MIN_VALUE, Double.MAX_VALUE,
        Double.MIN_VALUE, Double.MIN_NORMAL, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
    };

    static double apply(char operator, double a, double b) {
        return switch (operator) {
            case '+' -> a + b;
            case '-' -> a - b;
            case '*' -> a * b;
            case '/' -> a / b;
            case '%' -> a % b;
            case '<' -> (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a >= b ? 16 : 0) | (a > b ? 32 : 0);
            case '!' -> (!(a < b) ? 1 : 0) | (!(a <= b) ? 2 : 0) | (!(a >= b) ? 4 : 0) | (!(a > b) ? 8 : 0);
            default -> a * b + a; // Must round twice, not fuse.
        };
    }

    static float apply(char operator, float a, float b) {
        return switch (operator) {
            case '+' -> a + b;
            case '-' -> a - b;
            case '*' -> a * b;
            case '/' -> a / b;
            case '%' -> a % b;
            case '<' -> (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a >= b ? 16 : 0) | (a > b ? 32 : 0);
            case '!' -> (!(a < b) ? 1 : 0) | (!(a <= b) ? 2 : 0) | (!(a >= b) ? 4 : 0) | (!(a > b) ? 8 : 0);
            default -> a * b + a;
        };
    }

    /** Identities of real numbers that floating point does not have. */
    static void temptations(double x) {
        show(x, x + 0.0, x - 0.0, 0.0 - x, x * 0.0, x * 1.0, x / 2.0, x / 3.0, x - x, x / x, x == x, -(-x));
    }

    public static void main(String[] args) {
        for (char operator : "+-*/%<!f".toCharArray()) {
            long doubles = 0, floats = 0;
            for (double a : VALUES) {
                for (double b : VALUES) {
                    doubles = mix(doubles, Double.doubleToLongBits(apply(operator, a, b)));
                    floats = mix(floats, Float.floatToIntBits(apply(operator, (float) a, (float) b)));
                }
            }
            show(operator, doubles, floats);
        }
        for (double d : VALUES) {
            float f = (float) d;
            show(-d, -f, (double) f, (int) d, (long) d, (int) f, (long) f, (byte) d, (int) (char) f);
            temptations(d);
        }
        for (long n : new long[] {0, -1, 16777217, Integer.MIN_VALUE, (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, Long.MAX_VALUE}) {
            show((float) n, (double) n, (float) (int) n, (double) (int) n);
        }
    }
}
