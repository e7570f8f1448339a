import static harness.Show.show;

import harness.Loader;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

// Options: -Xmx12m
// Override: -XX:GCStressInterval=199999
/**
 * The heap runs out in the middle of loading, linking, locking and deoptimising. Each step is tried in a full heap, and
 * again as a little is freed each time, until it works. It may only fail with an OutOfMemoryError.
 */
public class FullHeapInsideVm {
    public interface Sided {
        default int sides() { return 4; }
    }

    public static class Base implements Sided {}

    public static class Subject implements IntSupplier {
        static final String NAME = "a constant value";

        public int getAsInt() {
            Sided sided = new Base() {};
            try {
                return (new Base[2][3])[2].length;
            } catch (ArrayIndexOutOfBoundsException e) {
                return sided.sides() + "constant".length();
            }
        }
    }

    record Pair(int left, int right) {}

    static final String[] NAMES = List.of("Sided", "Base", "Subject", "Subject$1").stream()
            .map("FullHeapInsideVm$"::concat).toArray(String[]::new);
    static final Object LOCK = new Object();

    static Object[] ballast;
    static Object escaped;

    static void fillHeap() {
        for (int length : new int[] {4096, 16}) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError e) {
                // There may still be room for a smaller one.
            }
        }
    }

    /** Frees twice as much each time. */
    static void asRoomGrows(String label, Callable<?> step) throws Exception {
        fillHeap();
        Object result = null;
        for (int links = 1; result == null; links *= 2) {
            try {
                result = step.call();
            } catch (OutOfMemoryError e) {
                if (ballast == null) throw e;
                for (int i = 0; i < links && ballast != null; i++) ballast = (Object[]) ballast[0];
            }
        }
        ballast = null;
        show(label, result, Thread.holdsLock(LOCK));
    }

    static Callable<Integer> firstUse() {
        Loader loader = new Loader().copy(NAMES);
        return () -> {
            try {
                return ((IntSupplier) loader.loadClass(NAMES[2]).getConstructor().newInstance()).getAsInt();
            } catch (InvocationTargetException | InternalError e) {
                throw e.getCause() instanceof OutOfMemoryError cause ? cause : new AssertionError(e);
            }
        };
    }

    static Boolean nest(int depth) throws InterruptedException {
        synchronized (LOCK) {
            if (depth > 0) return nest(depth - 1);
            LOCK.wait(1);
            escaped = new int[100];
            return true;
        }
    }

    /** Compiled code need not make the pair until it turns out to escape. */
    static int sum(int value, boolean escapes) {
        Pair pair = new Pair(value, 2);
        synchronized (pair) {
            if (escapes) escaped = pair;
            return pair.left() + pair.right();
        }
    }

    public static void main(String[] args) throws Exception {
        // The JDK's own classes must not meet the full heap in their initialisers.
        show(firstUse().call(), firstUse().call(), nest(1));
        asRoomGrows("first use", firstUse());
        asRoomGrows("locking", () -> nest(200));
        for (int i = 0; i < 200_000; i++) sum(i, false);
        asRoomGrows("deoptimising", () -> sum(1, true));
    }
}
