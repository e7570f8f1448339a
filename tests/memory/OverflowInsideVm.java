import static harness.Show.show;

import harness.Loader;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

// Override: -XX:GCStressInterval=19999
/**
 * The stack runs out at every point of loading, linking, locking and deoptimising. Each step is tried in the deepest
 * frame, and again in each frame on the way out, until it works. It may only fail with a StackOverflowError.
 */
public class OverflowInsideVm {
    public interface Sided {
        default int sides() { return 4; }
    }

    public static class Base implements Sided {
        static final String NAME = "base";
    }

    public static class Failure extends RuntimeException {}

    /** Its first call verifies, resolves and selects, and unwinds to a handler whose class is not loaded. */
    public static class Subject implements IntSupplier {
        public int getAsInt() {
            Sided sided = new Base() {};
            try {
                return (new Base[2][3])[2].length;
            } catch (Failure e) {
                return -1;
            } catch (ArrayIndexOutOfBoundsException e) {
                return sided.sides() + "constant".length();
            }
        }
    }

    static final String[] NAMES = List.of("Sided", "Base", "Failure", "Subject", "Subject$1").stream()
            .map("OverflowInsideVm$"::concat).toArray(String[]::new);
    static final Object[] LOCKS = {new Object(), new Object(), new Object()};

    static int overflows;
    static volatile boolean isContending = true;

    static Object descend(Callable<?> step) throws Exception {
        try {
            return descend(step);
        } catch (StackOverflowError e) {
            overflows++;
            return step.call();
        }
    }

    static void atEveryDepth(String label, Callable<?> step) throws Exception {
        overflows = 0;
        Thread thread = new Thread(null, () -> {
            harness.Show.value(label, () -> descend(step));
            for (Object lock : LOCKS) {
                if (Thread.holdsLock(lock)) show("a lock is still held");
            }
        }, label, 256 << 10);
        thread.start();
        thread.join();
        show("overflowed", overflows > 0);
    }

    static Callable<Integer> firstUse() {
        Loader loader = new Loader().copy(NAMES);
        return () -> {
            try {
                return ((IntSupplier) loader.loadClass(NAMES[3]).getConstructor().newInstance()).getAsInt();
            } catch (java.lang.reflect.InvocationTargetException | InternalError e) {
                throw e.getCause() instanceof StackOverflowError cause ? cause : new AssertionError(e);
            }
        };
    }

    static int nest(int depth) throws InterruptedException {
        synchronized (LOCKS[depth % LOCKS.length]) {
            if (depth > 0) return 1 + nest(depth - 1);
            LOCKS[0].wait(1);
            return 0;
        }
    }

    /** Compiled, these are one small frame; the interpreter needs far more. */
    static long wide(int depth, long a, long b, long c, long d, boolean isRare) {
        synchronized (LOCKS) {
            if (depth > 0) return wide(depth - 1, b, c, d, a + 1, isRare) + a;
            return isRare ? Long.toString(a + b + c + d).length() : 0;
        }
    }

    public static void main(String[] args) throws Exception {
        // The JDK's own classes must not meet the overflow in their initialisers.
        show(firstUse().call(), firstUse().call(), nest(3), wide(1, 1, 2, 3, 4, true));
        atEveryDepth("first use", firstUse());

        Thread contender = Thread.ofPlatform().start(() -> {
            while (isContending) {
                synchronized (LOCKS[0]) { Thread.yield(); }
            }
        });
        atEveryDepth("locking", () -> nest(40));
        isContending = false;
        contender.join();

        for (int i = 0; i < 50_000; i++) wide(6, i, 2, 3, 4, false);
        atEveryDepth("deoptimising", () -> wide(6, 1, 2, 3, 4, true));
    }
}
