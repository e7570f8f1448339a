import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/**
 * The cost of leaving Java and coming back. A batch repeats for a fixed time; the figure is the fastest one's
 * time for each step. Arguments: milliseconds; the name of a batch; the path of libcalls.so.
 * Run with -Djdk.virtualThreadScheduler.parallelism=1, so that the virtual threads take turns on one carrier.
 */
public class Calls {
    static final int STEPS = 20_000;

    interface Batch { int run() throws Throwable; }

    static native int add(int a, int b);

    native double mix(long a, Object b, double c, int d, float e, Object f, long g, int h);

    native Object choose(boolean isFirst, Object first, Object second);

    synchronized native int addLocked(int a, int b);

    static native int repeat(int steps);

    static int sum(int a, int b) { return a + b; }

    static int jni() {
        int sum = 0;
        for (int i = 0; i < STEPS; i++) sum = add(sum, i);
        return sum;
    }

    int jniMixed() {
        double sum = 0;
        for (int i = 0; i < STEPS; i++) sum += mix(i, this, 0.5, 2, 1.5f, null, 3, i);
        return (int) sum;
    }

    int jniObjects() {
        int count = 0;
        for (int i = 0; i < STEPS; i++) if (choose(i % 2 == 0, this, "other") == this) count++;
        return count;
    }

    int jniSynchronized() {
        int sum = 0;
        for (int i = 0; i < STEPS; i++) sum = addLocked(sum, i);
        return sum;
    }

    static class Foreign {
        static final FunctionDescriptor OF_INTS = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT);
        static final MethodHandle ADD = link("add", OF_INTS);
        static final MethodHandle MIX = link("mix", FunctionDescriptor.of(JAVA_DOUBLE,
                JAVA_LONG, JAVA_LONG, JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT));
        static final MethodHandle AT =
                link("element_at", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT), Linker.Option.critical(true));
        static final MethodHandle REPEAT = link("repeat", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
        static final MemorySegment SUM = upcallTo("sum");

        static MethodHandle link(String name, FunctionDescriptor descriptor, Linker.Option... options) {
            return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), descriptor, options);
        }

        static MemorySegment upcallTo(String name) {
            try {
                MethodHandle target = MethodHandles.lookup().findStatic(Calls.class, name, OF_INTS.toMethodType());
                return Linker.nativeLinker().upcallStub(target, OF_INTS, Arena.global());
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    static int downcall() throws Throwable {
        int sum = 0;
        for (int i = 0; i < STEPS; i++) sum = (int) Foreign.ADD.invokeExact(sum, i);
        return sum;
    }

    static int downcallMixed() throws Throwable {
        double sum = 0;
        for (int i = 0; i < STEPS; i++) sum += (double) Foreign.MIX.invokeExact((long) i, 1L, 0.5, 2, 1.5f, 3L, 4L, i, 5);
        return (int) sum;
    }

    static int downcallCritical() throws Throwable {
        MemorySegment array = MemorySegment.ofArray(new int[] {3, 1, 4, 1, 5, 9, 2, 6});
        int sum = 0;
        for (int i = 0; i < STEPS; i++) sum += (int) Foreign.AT.invokeExact(array, i & 7);
        return sum;
    }

    static int upcall() throws Throwable {
        return (int) Foreign.REPEAT.invokeExact(Foreign.SUM, STEPS);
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

    static int inTwoThreads(IntSupplier turns) throws InterruptedException {
        int[] results = new int[2];
        Thread[] threads = new Thread[results.length];
        for (int t = 0; t < threads.length; t++) {
            int id = t;
            threads[t] = Thread.startVirtualThread(() -> results[id] = turns.getAsInt());
        }
        for (Thread thread : threads) thread.join();
        return results[0] + results[1];
    }

    // Each turn goes down through `depth` calls, yields there, and comes back.
    static int takeTurns(int depth) {
        int sum = 0;
        for (int i = 0; i < STEPS / 2; i++) sum += yieldBelow(depth, "kept in each frame");
        return sum;
    }

    static int yieldBelow(int depth, String kept) {
        if (depth > 0) return yieldBelow(depth - 1, kept) + kept.length();
        Thread.yield();
        return 1;
    }

    public static void main(String[] args) throws Throwable {
        System.load(Path.of(args[2]).toAbsolutePath().toString());
        Batch batch = switch (args[1]) {
            case "jni" -> Calls::jni;
            case "jniMixed" -> new Calls()::jniMixed;
            case "jniObjects" -> new Calls()::jniObjects;
            case "jniSynchronized" -> new Calls()::jniSynchronized;
            case "jniCallback" -> () -> repeat(STEPS);
            case "downcall" -> Calls::downcall;
            case "downcallMixed" -> Calls::downcallMixed;
            case "downcallCritical" -> Calls::downcallCritical;
            case "upcall" -> Calls::upcall;
            case "virtualThread" -> Calls::virtualThread;
            case "virtualThreadDeep" -> () -> inTwoThreads(() -> takeTurns(40));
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
