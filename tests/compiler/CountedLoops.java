import static harness.Show.show;

/** Loops whose checks are made in advance, run later with bounds for which that would be wrong. */
public class CountedLoops {
    interface Loop {
        void run(int[] array, int from, int to);
    }

    static final int[] BOUNDS = {Integer.MIN_VALUE, -2, -1, 0, 1, 18, 19, 20, 21, Integer.MAX_VALUE};
    static int steps, turns;

    static void run(String name, Loop loop) {
        for (int i = 0; i < 3000; i++) loop.run(new int[20], 1, 18);
        long hash = 0;
        for (int from : BOUNDS) {
            for (int to : BOUNDS) {
                for (int[] array : new int[][] {new int[20], null}) {
                    steps = 0;
                    try {
                        loop.run(array, from, to);
                    } catch (ArrayIndexOutOfBoundsException e) {
                        hash += e.getMessage().hashCode();
                    } catch (NullPointerException e) {
                        hash += 7;
                    }
                    hash = hash * 31 + steps + java.util.Arrays.hashCode(array);
                }
            }
        }
        show(name, hash);
    }

    public static void main(String[] args) {
        run("up", (a, from, to) -> {
            for (int i = from; i < to; i++) a[i] += ++steps;
        });
        run("inclusive", (a, from, to) -> {
            for (int i = from; i <= to; i++) a[i + 1] = a[i - 1] + ++steps;
        });
        run("down", (a, from, to) -> {
            for (int i = to; i >= from; i -= 3) a[i] += ++steps;
        });
        run("wraps", (a, from, to) -> {
            for (int i = from + Integer.MAX_VALUE - 20; i <= to + Integer.MAX_VALUE - 20; i += 2) {
                a[i - (Integer.MAX_VALUE - 19)] += ++steps;
            }
        });
        run("leaves early", (a, from, to) -> {
            for (int i = from; i < to && ++steps < 19; i++) a[i] = a[from];
        });
        run("tests first", (a, from, to) -> {
            for (int i = 0; i < 5; i++) {
                if (a == null || from < 0 || from >= a.length) return;
                steps += a[from];
            }
        });
        run("chooses", (a, from, to) -> {
            int[] other = BOUNDS;
            int turn = turns++ & 1;
            for (int i = 0; i < 5; i++) {
                if (a == null) return;
                steps += (turn == 0 ? a : other).length;
            }
        });
    }
}
