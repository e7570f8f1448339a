import static harness.Show.show;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** Exceptions that cross inlined frames and locks so often that their handlers are compiled. */
public class HotHandlers {
    static final class Signal extends RuntimeException {
        final int value;

        Signal(int value) {
            super(null, null, false, false);
            this.value = value;
        }
    }

    static final Object LOCK = new Object();
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static long cleanups;

    static synchronized int innermost(int i) {
        if (i % 3 == 0) throw new Signal(i);
        return 100 / (i % 5);
    }

    static int middle(int i) {
        synchronized (LOCK) {
            try {
                return innermost(i);
            } catch (ArithmeticException e) {
                return -1;
            } finally {
                cleanups += i;
            }
        }
    }

    static double outer(int i, double kept) {
        long before = i * 7L;
        try {
            before += middle(i);
            return before + middle(i + 1);
        } catch (Signal signal) {
            return kept + before + signal.value;
        }
    }

    static int retries(int i) {
        for (int attempt = 0; ; attempt++) {
            try {
                return innermost(i + attempt) + attempt;
            } catch (Signal | ArithmeticException e) {
                cleanups++;
            }
        }
    }

    static int retargetsInMidLoop() throws Throwable {
        int sum = 0;
        for (int i = 0; i < 300_000; i++) {
            sum += (int) INVOKER.invokeExact();
            if (i % 100_000 == 99_999) SITE.setTarget(MethodHandles.constant(int.class, i % 7));
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        double sum = 0;
        for (int i = 0; i < 20_000; i++) sum += outer(i, i / 4.0) + retries(i);
        show(sum, cleanups, Thread.holdsLock(LOCK), Thread.holdsLock(HotHandlers.class));
        show(retargetsInMidLoop());
    }
}
