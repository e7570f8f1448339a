// Runs: 3
import static harness.Show.effect;
import static harness.Show.mix;
import static harness.Show.show;
import static harness.Show.value;

import java.util.Arrays;

/** Creation, access, checks, copying and cloning of arrays of every type. */
public class ArrayOperations {
    static void elements(int n) {
        boolean[] z = new boolean[3];
        byte[] b = new byte[3];
        char[] c = new char[3];
        short[] s = new short[3];
        int[] i = new int[3];
        long[] j = new long[3];
        float[] f = new float[3];
        double[] d = new double[3];
        String[] t = new String[3];
        z[1] = n < 0;
        b[1] = (byte) n;
        c[1] = (char) n;
        s[1] = (short) n;
        i[1] = n;
        j[1] = (long) n << 20;
        f[1] = n;
        d[1] = n;
        t[1] = "t";
        b[2] += b[1]++;
        j[2] -= j[1]--;
        d[2] = d[0] = d[1] / 2;
        show(z, b, (int) c[1], (int) c[2], s, i, j, f, d, t);
        show(z.clone(), b.clone(), s.clone(), i.clone(), j.clone(), f.clone(), d.clone(), t.clone(), t.clone().getClass());
    }

    static void checks() {
        int[] ints = new int[2], none = null;
        long[] longs = new long[2];
        byte[] bytes = new byte[0];
        Object[] strings = new String[1], numbers = new Number[1][], runnables = new Runnable[1];
        for (int index : new int[] {-1, 1, 2, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
            value("load", () -> ints[index]);
            effect("store", () -> longs[index] = 1);
            effect("empty", () -> bytes[index]++);
            effect("index before type", () -> strings[index] = 1);
        }
        value("null length", () -> none.length);
        value("null before index", () -> none[-1]);
        effect("wrong class", () -> strings[0] = 1);
        effect("null element", () -> strings[0] = null);
        effect("covariant array", () -> numbers[0] = new Integer[0]);
        effect("primitive array", () -> numbers[0] = new int[0]);
        effect("interface", () -> runnables[0] = new Thread());
        effect("not the interface", () -> runnables[0] = "");
        for (int size : new int[] {-1, 0, 2}) {
            value("new int", () -> new int[size]);
            value("new String", () -> new String[size]);
            value("outer", () -> new long[size][2]);
            value("inner", () -> new byte[0][size]);
            value("partial", () -> new String[1][size][][]);
        }
        show(new int[1][1][1][1][1][1][1][2].getClass(), new double[2][1][2]);
    }

    static void copies() {
        long checksum = 0;
        for (int length : new int[] {0, 1, 2, 3, 7, 8, 9, 16, 17, 33, 70}) {
            for (int from = 0; from < 4; from++) {
                for (int to = 0; to < 4; to++) {
                    byte[] b = new byte[80];
                    char[] c = new char[80];
                    int[] i = new int[80];
                    long[] j = new long[80];
                    Integer[] o = new Integer[80];
                    for (int k = 0; k < 80; k++) j[k] = o[k] = i[k] = c[k] = (char) (b[k] = (byte) k);
                    for (Object array : new Object[] {b, c, i, j, o}) System.arraycopy(array, from, array, to, length);
                    for (int k = 0; k < 80; k++) checksum = mix(checksum, b[k] + c[k] + i[k] + j[k] + o[k]);
                }
            }
        }
        show("overlapping copies", checksum);

        int[] four = new int[4];
        int[][] ranges = {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {4, 4, 0}, {5, 0, 0}, {1, 0, 4}, {0, 1, 4}, {1, 1, Integer.MAX_VALUE}};
        for (int[] r : ranges) effect(Arrays.toString(r), () -> System.arraycopy(four, r[0], four, r[1], r[2]));
        Object[] operands = {null, "", four, new float[4], new Object[4]};
        for (Object from : operands) {
            for (Object to : operands) effect("copy", () -> System.arraycopy(from, 0, to, 0, 0));
        }
        String[] target = new String[4];
        effect("stops at the misfit", () -> System.arraycopy(new Object[] {"a", null, 3, "d"}, 0, target, 0, 4));
        show("target", target);
        value("copyOf", () -> Arrays.copyOf(new Object[] {"a", 1}, 2, String[].class));
        value("copyOfRange", () -> Arrays.copyOfRange(new String[] {"a", "b"}, 1, 4));
    }

    public static void main(String[] args) {
        elements(-129);
        elements(0x12348765);
        checks();
        copies();
    }
}
