// Override: -XX:GCStressInterval=5000
import static harness.Show.show;

/** Hot code meets a class that is not yet loaded, several inlined frames deep, with locks and operands live. */
public class Deoptimization {
    static final int WARM = 40_000;

    static class Cold1 { static long value = 1L << 40; }
    static class Cold2 { final double weight = 2.5; }
    static class Cold3 { static { System.gc(); } static int twice(int n) { return 2 * n; } }
    static class Cold4 extends RuntimeException {}
    static class Cold5 { static { if (true) throw new IllegalStateException(); } static int value; }
    static class Cold6 {}

    final Object lock = new Object();
    int effects;

    synchronized long innermost(int event, long j) {
        effects++; // Must not be repeated or lost.
        return j + switch (event) {
            case 1 -> Cold1.value;
            case 2 -> (long) new Cold2().weight;
            case 3 -> Cold3.twice(event);
            case 4 -> throw new Cold4();
            case 5 -> Cold5.value;
            case 6 -> lock instanceof Cold6 ? 1 : new Cold6[2].length;
            case 7 -> new Throwable().getStackTrace()[2].getLineNumber();
            default -> 0;
        };
    }

    double middle(int event, double d, int[] cells) {
        synchronized (lock) {
            return d * cells[0] + innermost(event, cells[1]) + (event == 0 || Thread.holdsLock(lock) && !Thread.holdsLock(this) ? 0 : 1e9);
        }
    }

    double outermost(int event, float f) {
        int[] cells = {3, 4};
        Object own = new Object();
        long before = effects * 0x100000001L;
        synchronized (own) {
            try {
                return f + (before + middle(event, f / 2, cells)) + cells.length;
            } catch (RuntimeException | Error e) {
                return Thread.holdsLock(own) && !Thread.holdsLock(lock) && !Thread.holdsLock(this) ? -before : 0;
            }
        }
    }

    static class Cold7 { static int value = 7; }

    record Pair(Object first, int second) {}

    /** The object is allocated, and not yet constructed, when its argument is found to be cold. */
    static Pair halfBuilt(boolean cold) {
        return new Pair(new int[1], cold ? Cold7.value : 0);
    }

    public static void main(String[] args) {
        Deoptimization subject = new Deoptimization();
        for (int event = 1; event <= 7; event++) {
            long sum = 0;
            for (int i = 0; i < WARM; i++) sum += Double.doubleToLongBits(subject.outermost(0, i));
            show(event, sum, subject.outermost(event, 1.5f), subject.outermost(event, 2.5f), subject.effects, Thread.holdsLock(subject.lock));
        }
        int sum = 0;
        for (int i = 0; i <= WARM; i++) sum += halfBuilt(i == WARM).second();
        show(sum);
    }
}
