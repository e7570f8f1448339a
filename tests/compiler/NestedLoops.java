import static harness.Show.show;

/** Methods that are called once, so that they are entered at an inner loop, then at each loop around it. */
public class NestedLoops {
    static long cube(int n) {
        long sum = 0;
        int[] row = new int[n * 40];
        for (int i = 0; i < n; i++) {
            String onlyOutside = "pass " + i;
            for (int j = 0; j < n; j++) {
                for (int k = 0; k < row.length; k++) sum += row[k] += i ^ j ^ k;
            }
            sum += onlyOutside.length();
        }
        return sum;
    }

    static long jumps(Object lock, int n) {
        long sum = 0;
        int i = 0;
        outer:
        do {
            synchronized (lock) {
                for (int j = 0; j < 20_000; j++) {
                    if (j == 19_000 && i % 3 == 0) continue outer;
                    sum += (long) i * j;
                }
            }
            sum ^= i;
        } while (++i < n);
        return Thread.holdsLock(lock) ? -1 : sum;
    }

    public static void main(String[] args) {
        show(cube(40), jumps(new Object(), 100));
    }
}
