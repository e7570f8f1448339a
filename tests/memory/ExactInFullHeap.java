// Options: -Xmx16m -XX:-DoEscapeAnalysis
// Override: -XX:GCStressInterval=200000
import static harness.Show.show;

import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Code that has done without an object still runs its handlers when the heap is full, and finds the object there.
 * HotSpot's does not, so it gets a hint that Tenon ignores.
 */
public class ExactInFullHeap {
    static final ReentrantLock LOCK = new ReentrantLock();
    static final List<Runnable> STEPS = List.of(() -> step(), () -> step(), () -> step());
    static Object[] chain;
    static Object kept;
    static boolean fills;
    static int begun, ended, seen;

    static class Tally {
        int count;
    }

    static void step() {
        while (fills) chain = new Object[] {chain};
    }

    /** Three classes of receiver keep this call from being inlined. */
    static void callOut() {
        STEPS.get(++seen % 3).run();
    }

    static void iterate() {
        LOCK.lock();
        try {
            for (Runnable each : STEPS) each.run();
        } finally {
            LOCK.unlock();
        }
    }

    /** Each frame's handlers need its own object, and its lock. */
    static void descend(int depth) {
        Tally tally = new Tally();
        begun += tally.count = depth;
        try {
            synchronized (tally) {
                if (depth > 1) descend(depth - 1);
                else callOut();
            }
        } finally {
            ended += tally.count;
        }
    }

    /** The object seldom escapes, so it is allocated late, where the program has no allocation that could fail. */
    static void publish(Tally other) {
        Tally tally = new Tally();
        try {
            callOut();
        } catch (OutOfMemoryError full) {
            // The heap stays full.
        }
        begun++;
        int count = other.count;
        try {
            if (count != 0) kept = tally;
        } finally {
            ended++;
        }
    }

    static void attempt(String name, Runnable warmUp, Runnable action) {
        for (int i = 0; i < 20_000; i++) warmUp.run();
        fills = true;
        try {
            action.run();
        } catch (OutOfMemoryError full) {
            // Where it strikes is up to the VM.
        }
        fills = false;
        chain = null;
        show(name, LOCK.isLocked(), begun - ended);
        begun = ended = 0;
    }

    public static void main(String[] args) throws Exception {
        Tally zero = new Tally(), one = new Tally();
        one.count = 1;
        Runnable all = () -> {
            attempt("iterator", ExactInFullHeap::iterate, ExactInFullHeap::iterate);
            attempt("recursion", () -> descend(3), () -> descend(700));
            attempt("late", () -> publish(seen % 50 == 0 ? one : zero), () -> publish(one));
        };
        all.run();
        Thread.ofVirtual().start(all).join();
    }
}
