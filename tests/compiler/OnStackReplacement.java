// Runs: 3
import static harness.Show.show;
import static harness.Show.value;

/** Long loops move to compiled code with locals of every type, held locks, handlers and outer loops. */
public class OnStackReplacement {
    static final int TRIPS = 150_000;

    static void everyType(long j, double d, String text) {
        byte b = 1;
        char c = 'a';
        float f = 0.5f;
        int[] cells = new int[4];
        Object unchanged = new StringBuilder("kept"), none = null;
        for (int i = 0; i < TRIPS; i++) {
            b += 3;
            c ^= i;
            f += 0.25f;
            d = d * 0.999 + i;
            j = j * 31 + b;
            cells[i & 3] += c;
        }
        show(b, (int) c, f, d, j, cells, text, unchanged, none);
    }

    static long innerLoopFirst() {
        long sum = 0;
        for (int outer = 0; outer < 4; outer++) {
            int[] row = {outer};
            for (int middle = 0; middle < 3; middle++) {
                for (int inner = 0; inner < TRIPS / 4; inner++) sum += row[0] * middle ^ inner;
                row = new int[] {row[0] + 1};
            }
        }
        return sum;
    }

    /** The same slots hold references in one scope and numbers in the next. */
    static long reusedSlots() {
        long sum = 0;
        {
            String first = "abc".repeat(2), second = first.concat("d");
            sum += second.length();
        }
        {
            int untouched;
            long bits = 0x1234567887654321L;
            for (int i = 0; i < TRIPS; i++) {
                sum += bits ^ i;
                if (i == TRIPS - 10) System.gc();
            }
        }
        return sum;
    }

    synchronized long holdingLocks(Object lock, boolean fail) {
        long sum = 0;
        synchronized (lock) {
            synchronized (this) {
                for (int i = 0; i < TRIPS; i++) sum += i;
            }
            if (fail) throw new IllegalStateException();
            return Thread.holdsLock(lock) && Thread.holdsLock(this) ? sum : -1;
        }
    }

    static long inHandlers() {
        long sum = 0;
        try {
            for (int i = TRIPS; ; i--) sum += TRIPS / i;
        } catch (ArithmeticException e) {
            for (int i = 0; i < TRIPS; i++) sum += e.getMessage().length();
        } finally {
            for (int i = 0; i < TRIPS; i++) sum ^= i;
        }
        return sum;
    }

    static long underOperands(int key) {
        return 7L * key + Long.sum(key, switch (key) {
            case 1 -> {
                long sum = 0;
                for (int i = 0; i < TRIPS; i++) sum += i;
                yield sum;
            }
            default -> 0;
        });
    }

    public static void main(String[] args) {
        everyType(-1, 2.5, "text");
        show(innerLoopFirst(), reusedSlots(), inHandlers(), underOperands(1));
        OnStackReplacement self = new OnStackReplacement();
        Object lock = new Object();
        value("locks", () -> self.holdingLocks(lock, false));
        value("locks", () -> self.holdingLocks(lock, true));
        show(Thread.holdsLock(lock), Thread.holdsLock(self));
    }
}
