// Runs: 3
import static harness.Show.show;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** The special cases of exp, log, pow and the other elementary functions. Other results may differ by an ulp, which rounding to float hides. */
public class Exponentials {
    static final double[] MAGNITUDES = {0, Double.MIN_VALUE, Double.MIN_NORMAL, 1e-20, 0.5, Math.nextDown(1.0), 1, 1.5, 2, 3,
        709.78, 709.79, 745.13, 745.14, 0x1p52 + 1, 0x1p53, 0x1p63, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};

    static final double[] ANGLES = {0, Double.MIN_VALUE, Double.MIN_NORMAL, 1e-20, 0.1, 1, Math.PI / 2, Math.PI, 8, 20, 1000, 1e22,
        Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};

    static String row(double[] magnitudes, DoubleUnaryOperator function) {
        StringBuilder row = new StringBuilder();
        for (double magnitude : magnitudes) {
            for (double x : new double[] {magnitude, -magnitude}) {
                double y = function.applyAsDouble(x);
                row.append(' ').append((float) y).append(y == 0 || Double.isInfinite(y) ? "!" : "");
            }
        }
        return row.toString();
    }

    static long checksum() {
        long sum = 0;
        for (int i = 1; i < 2000; i++) {
            double x = i / 7.0;
            sum = 31 * sum + Double.doubleToLongBits(Math.exp(x) + Math.pow(x, 2)) + Double.doubleToLongBits(Math.log(x))
                    + Double.doubleToLongBits(Math.pow(x, 1.7));
            if (i < 500) sum += Arrays.hashCode(new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.log10(x), Math.cbrt(x), Math.tanh(x / 9)});
        }
        return sum;
    }

    public static void main(String[] args) {
        show("exp", row(MAGNITUDES, Math::exp));
        show("log", row(MAGNITUDES, Math::log));
        for (double magnitude : MAGNITUDES) {
            show(magnitude, row(MAGNITUDES, y -> Math.pow(magnitude, y)));
            show(-magnitude, row(MAGNITUDES, y -> Math.pow(-magnitude, y)));
        }
        for (DoubleUnaryOperator function : List.<DoubleUnaryOperator>of(Math::sin, Math::cos, Math::tan, Math::log10, Math::cbrt, Math::tanh)) {
            show("others", row(ANGLES, function));
        }
        long first = checksum();
        boolean isSteady = true;
        for (int i = 0; i < 20; i++) isSteady &= checksum() == first;
        show("the same once compiled", isSteady);
    }
}
