// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:-BackgroundCompilation
import static harness.Show.show;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/** What a loop relies on still holds after its code has been moved and copied. */
public class RewrittenLoops {
    record Item(int weight) {}

    interface Guarded {
        int sum(Item[] items, int turns);
    }

    static Object kept;

    /** The test of the length is all that keeps the load within the array. What follows a short one is no reference. */
    static void shortArrays(String label, Guarded loop) {
        Item[] enough = new Item[8];
        Arrays.fill(enough, new Item(3));
        int sum = 0;
        for (int i = 0; i < 3000; i++) {
            Item[] few = new Item[1];
            kept = new int[] {0x7ffffff1, 0x7ffffff1, 0x7ffffff1, 0x7ffffff1};
            sum += loop.sum(i % 2 == 0 ? enough : few, 20);
        }
        show(label, sum);
    }

    /** At the end of an iteration, `older` is what `newer` was at its start. */
    static long fibonacci(MemorySegment zero, int turns) {
        long older = 0;
        long newer = 1;
        for (int i = 0; i < turns; i++) {
            long sum = older + newer + zero.get(ValueLayout.JAVA_BYTE, 0);
            older = newer;
            newer = sum;
        }
        return newer;
    }

    /** Closing any shared arena sends a loop over shared memory to the interpreter, at its next poll. */
    static void interruptedAtPoll() {
        MemorySegment zero = Arena.ofShared().allocate(8);
        for (int i = 0; i < 2000; i++) fibonacci(zero, 200);
        Thread closer = new Thread(() -> {
            for (int i = 0; i < 30; i++) {
                LockSupport.parkNanos(1_000_000);
                Arena.ofShared().close();
            }
        });
        closer.start();
        Set<Long> results = new TreeSet<>();
        do results.add(fibonacci(zero, 50_000)); while (closer.isAlive());
        show("interrupted", results);
    }

    static int cycle(int from, int to) {
        int hash = 0;
        for (int i = from; i <= to; i++) hash = hash * 31 + i;
        return hash;
    }

    /** A counter that cannot pass its limit goes round for ever, but the collector must still get its turn. */
    static void endless() {
        for (int i = 0; i < 2000; i++) cycle(0, 200);
        Thread.ofPlatform().daemon().start(() -> cycle(Integer.MAX_VALUE - 99, Integer.MAX_VALUE));
        LockSupport.parkNanos(30_000_000);
        System.gc();
        show("collected beside an endless loop", cycle(1, 9));
    }

    /** The check of the index becomes the test that chose the length, which names neither. */
    static int chosen(long a, long b, int turns) {
        int sum = 0;
        Item[] items = new Item[a < b ? 8 : 1];
        if (a < b) items[5] = new Item(3);
        kept = new int[] {0x7ffffff1, 0x7ffffff1, 0x7ffffff1, 0x7ffffff1};
        for (int i = 0; i < turns; i++) {
            if (a < b) sum += items[5].weight;
            sum ^= i;
        }
        return sum;
    }

    public static void main(String[] args) {
        shortArrays("longer", (items, turns) -> {
            int sum = 0;
            for (int i = 0; i < turns; i++) {
                if (items.length > 5) sum += items[4].weight;
                sum ^= i;
            }
            return sum;
        });
        shortArrays("exact", (items, turns) -> {
            int sum = 0;
            for (int i = 0; i < turns; i++) {
                if (items.length == 8) sum += items[4].weight;
                sum ^= i;
            }
            return sum;
        });
        int sum = 0;
        for (int i = 0; i < 3000; i++) sum += chosen(i % 2, 1, 20);
        show("chosen", sum);
        interruptedAtPoll();
        endless();
    }
}
