import static harness.Show.mix;
import static harness.Show.show;

import java.util.Arrays;

/** More live values than registers, across calls, collections, fixed-register instructions and cyclic moves. */
public class RegisterPressure {
    static long integers(int seed, int trips) {
        int a = seed, b = a * 3, c = b ^ 5, d = c + 7, e = d * 11, f = e - 13, g = f << 2, h = g | 17, i = h + a;
        long j = i * 19L, k = j + b, l = k * c, m = l - d, n = m ^ e, o = n + f, p = o * g, q = p - h, r = q + i;
        for (int trip = 0; trip < trips; trip++) {
            a += b / (c | 1);
            b ^= d << e;
            c -= f % (g | 1);
            d += h >>> i;
            e = (byte) (e + a) * (short) b;
            j += k / (l | 1);
            k ^= m >> a;
            l += n % (o | 1);
            m = m * p + (q << b);
            if ((a & 3) == 0) r += Long.toString(j).length();
            int first = f;
            f = g; g = h; h = i; i = first + c;
            long head = n;
            n = o; o = p; p = q; q = r; r = head;
        }
        return a + 3L * b + 5L * c + 7L * d + e + f + 11L * g + h + i ^ j + k * 13 + l + m + n * 17 + o + p * 19 + q + r;
    }

    static double reals(double seed, int trips) {
        double a = seed, b = a + 1, c = b * 2, d = c - 3, e = d / 4, f = e + 5, g = f * 6, h = g - 7, i = h / 8, j = i + 9;
        float k = (float) j, l = k + 1, m = l * 2, n = m - 3, o = n / 4, p = o + 5, q = p * 6, r = q - 7, s = r / 8;
        for (int trip = 0; trip < trips; trip++) {
            a = (a + b * c) % 1000;
            b = d - e / (f * f + 1);
            c = Math.sqrt(Math.abs(g + h)) - k;
            k = (l + m * n) % 100;
            l = (int) o - (long) a;
            double first = d;
            d = e; e = f; f = g; g = h; h = i; i = j; j = first;
            float head = m;
            m = n; n = o; o = p; p = q; q = r; r = s; s = head;
        }
        return a + b + c + d * 2 + e * 3 + f * 4 + g + h + i + j + k + l + m * 5 + n * 6 + o + p + q + r + s;
    }

    static int references(int trips, boolean collect) {
        int[] a = {1}, b = {2}, c = {3}, d = {4}, e = {5}, f = {6}, g = {7}, h = {8};
        int[] i = {9}, j = {10}, k = {11}, l = {12}, m = {13}, n = {14}, o = {15}, p = {16};
        for (int trip = 0; trip < trips; trip++) {
            int[] first = a;
            a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = new int[] {first[0] + i[0]};
            int[] other = i;
            i = j; j = other;
            k[0] += l[0] ^ m[0];
            n[0] -= o[0] + p[0] + a[0];
            if (collect) System.gc();
        }
        return Arrays.deepHashCode(new int[][] {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p});
    }

    public static void main(String[] args) {
        long ints = 0, doubles = 0, objects = 0;
        for (int round = 0; round < 6_000; round++) {
            ints = mix(ints, integers(round, round % 9));
            doubles = mix(doubles, Double.doubleToLongBits(reals(round, round % 9)));
            objects = mix(objects, references(round % 9, false));
        }
        show(ints, doubles, objects, references(3, true));
    }
}
