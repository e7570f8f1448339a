// Runs: 3
import static harness.Show.show;
import static harness.Show.value;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/** Checks that never failed while code warmed up still fail, at the right moment and with the right state. */
public class HotChecks {
    static final int WARM = 20_000;

    static class Cell {
        int value;
        Cell next;

        final int constant() { return 1; }
    }

    static int progress;

    static int steps(Cell cell, int[] array, int index, int divisor, Object text, Object[] target) {
        int local = 0;
        try {
            local = progress = 1;
            cell.constant();
            local = progress = 2;
            array[index] = local;
            local = progress = 3;
            int unused = 100 / divisor;
            local = progress = 4;
            String cast = (String) text;
            local = progress = 5;
            target[0] = cast;
            local = progress = 6;
            return new int[divisor].length;
        } catch (RuntimeException e) {
            show(e.getClass(), local, progress, e.getStackTrace()[0]);
            return -1;
        }
    }

    static int fill(int[] array, int from, int to, int stride) {
        int count = 0;
        for (int i = from; i <= to; i += stride) array[i] = ++count;
        return count;
    }

    /** A load may not be reused across a store that could alias it. */
    static int aliases(Cell a, Cell b, int[] x, int[] y, int i) {
        int before = a.value + x[0];
        b.value += 5;
        y[i] += 7;
        return a.value + x[0] - before;
    }

    /** The loop may run no times, so its invariant load may not be made before it. */
    static int invariant(Cell cell, int trips, int divisor) {
        int sum = 0;
        for (int i = 0; i < trips; i++) sum += cell.next.value / divisor;
        return sum;
    }

    static int thrower(int n) {
        if (n % 3 == 0) throw new IllegalStateException();
        return n;
    }

    static int catcher(int n) {
        try {
            return thrower(n) + thrower(n + 1);
        } catch (IllegalStateException e) {
            return -n;
        }
    }

    /** Only the fence keeps the object reachable once its last field has been read. */
    static boolean fenced(boolean collect) {
        Cell cell = new Cell();
        WeakReference<Cell> weak = new WeakReference<>(cell);
        if (collect) System.gc();
        boolean alive = weak.get() != null;
        Reference.reachabilityFence(cell);
        return alive;
    }

    public static void main(String[] args) {
        Cell cell = new Cell(), other = new Cell();
        cell.next = other;
        int[] four = new int[4], more = new int[4];
        Object[] strings = new String[1];
        long sum = 0;
        for (int i = 0; i < WARM; i++) {
            sum += steps(cell, four, i & 3, 1, "", strings) + fill(four, 0, 3, 1) + aliases(cell, other, four, more, 0) + invariant(cell, 2, 1);
            sum += (i % 16 == 0 ? catcher(i) : 0) + (fenced(false) ? 1 : 0);
        }
        show(sum, aliases(cell, cell, four, four, 0), invariant(null, 0, 0), fenced(true));
        steps(null, four, 0, 1, "", strings);
        steps(cell, null, 0, 1, "", strings);
        steps(cell, four, 4, 1, "", strings);
        steps(cell, four, -1, 1, "", strings);
        steps(cell, four, 0, 0, "", strings);
        steps(cell, four, 0, 1, 1, strings);
        steps(cell, four, 0, 1, "", new Integer[1]);
        steps(cell, four, 0, -1, null, strings);
        for (int[] range : new int[][] {{0, 4, 1}, {-1, 2, 1}, {9, 8, 1}, {1, Integer.MAX_VALUE, Integer.MAX_VALUE}, {2, 3, -1}}) {
            int[] array = new int[4];
            value("fill", () -> fill(array, range[0], range[1], range[2]));
            show(array);
        }
    }
}
