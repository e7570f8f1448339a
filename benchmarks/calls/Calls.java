import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/**
 * The cost of leaving Java and coming back. A batch repeats for a fixed time; the figure is the fastest one's
 * time for each step. Arguments: milliseconds; jni, downcall or virtualThread; the path of libcalls.so.
 * Run with -Djdk.virtualThreadScheduler.parallelism=1, so that the virtual threads take turns on one carrier.
 */
public class Calls {
    static final int STEPS = 20_000;

    interface Batch { int run() throws Throwable; }

    static native int add(int a, int b);

    static int jni() {
        int sum = 0;
        for (int i = 0; i < STEPS; i++) sum = add(sum, i);
        return sum;
    }

    static class Foreign {
        static final MethodHandle ADD = Linker.nativeLinker().downcallHandle(
                SymbolLookup.loaderLookup().findOrThrow("add"), FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));
    }

    static int downcall() throws Throwable {
        int sum = 0;
        for (int i = 0; i < STEPS; i++) sum = (int) Foreign.ADD.invokeExact(sum, i);
        return sum;
    }

    static int virtualThread() throws InterruptedException {
        int[] turns = new int[2];
        Thread[] threads = new Thread[turns.length];
        for (int t = 0; t < threads.length; t++) {
            int id = t;
            threads[t] = Thread.startVirtualThread(() -> {
                while (++turns[id] < STEPS / threads.length) Thread.yield();
            });
        }
        for (Thread thread : threads) thread.join();
        return turns[0] + turns[1];
    }

    public static void main(String[] args) throws Throwable {
        System.load(Path.of(args[2]).toAbsolutePath().toString());
        Batch batch = switch (args[1]) {
            case "jni" -> Calls::jni;
            case "downcall" -> Calls::downcall;
            case "virtualThread" -> Calls::virtualThread;
            default -> throw new IllegalArgumentException("no batch is called " + args[1]);
        };
        int expected = batch.run();
        long best = Long.MAX_VALUE, end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000;
        do {
            long start = System.nanoTime();
            if (batch.run() != expected) throw new AssertionError(args[1] + " changed its result");
            best = Math.min(best, System.nanoTime() - start);
        } while (System.nanoTime() < end);
        System.out.println("result " + expected);
        System.out.println(args[1] + "_ns " + (double) best / STEPS);
    }
}
