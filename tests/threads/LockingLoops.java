// Runs: 3
import static harness.Show.show;
import static harness.Show.value;

/** A loop may keep its lock over a few iterations. It still excludes others, and lets go however it ends. */
public class LockingLoops {
    int count, twice;

    synchronized void add(int amount) {
        count += amount;
        twice += 2 * amount;
    }

    void addAll(int[] amounts, int end) {
        for (int i = 0; i < end; i++) add(amounts[i]);
    }

    int divideAll(int[] divisors) {
        for (int i = 0; i < divisors.length; i++) {
            synchronized (this) {
                count += 840 / divisors[i];
            }
        }
        return count;
    }

    int countTorn(int looks) {
        int torn = 0;
        for (int i = 0; i < looks; i++) {
            synchronized (this) {
                if (twice != 2 * count) torn++;
            }
        }
        return torn;
    }

    public static void main(String[] args) throws InterruptedException {
        int[] numbers = new int[1003];
        for (int i = 0; i < numbers.length; i++) numbers[i] = 1 + i % 7;
        LockingLoops shared = new LockingLoops();
        Runnable adder = () -> {
            for (int round = 0; round < 60; round++) shared.addAll(numbers, numbers.length - round % 4);
        };
        Thread platform = Thread.ofPlatform().start(adder), virtual = Thread.startVirtualThread(adder);
        int torn = 0;
        for (int round = 0; round < 60; round++) torn += shared.countTorn(1001);
        platform.join();
        virtual.join();
        show(shared.count, shared.twice, torn);

        for (int round = 0; round < 60; round++) shared.divideAll(numbers);
        for (int place = 500; place < 504; place++) {
            int[] shorter = java.util.Arrays.copyOf(numbers, place), withZero = numbers.clone();
            withZero[place] = 0;
            value("too far", () -> {
                shared.addAll(shorter, numbers.length);
                return 0;
            });
            value("by zero", () -> shared.divideAll(withZero));
            show(shared.count, Thread.holdsLock(shared));
        }
    }
}
