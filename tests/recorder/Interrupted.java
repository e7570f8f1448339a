import java.lang.invoke.MethodHandles;
import java.util.*;

/** AsyncGetCallTrace, from a signal that comes wherever a busy thread happens to be. */
public class Interrupted {
    /** Signals the calling thread at that interval, until `stop`. */
    static native void start(int microseconds);

    /** How many signals came; gave a trace; had `method` in it; and had `main` or `run` at its bottom. */
    static native int[] stop(java.lang.reflect.Method method, java.lang.reflect.Method[] bottoms);

    static native int count();

    static volatile Object sink;

    static class Mortal implements Runnable {
        public void run() {
            for (int i = 0; i < 2000; i++) sink = new int[i % 50];
        }
    }

    /** Overflows, unwinds, calls through reflection and handles, unloads classes and collects. */
    static void churn(int round) throws Exception {
        try {
            recurse(round % 16 == 0 ? -1 : 50);
        } catch (IllegalStateException | StackOverflowError expected) {
            sink = expected;
        }
        try (var file = Interrupted.class.getResourceAsStream("Interrupted$Mortal.class")) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
            ((Runnable) copy.getDeclaredConstructor().newInstance()).run();
        }
        Map<Object, String> map = new TreeMap<>();
        for (int i = 0; i < 300; i++) map.put(round % 2 == 0 ? (Object) i : "k" + i, String.format("%d", i));
        if (round % 64 == 0) System.gc();
    }

    static int recurse(int depth) {
        if (depth == 0) throw new IllegalStateException();
        return recurse(depth - 1) + 1;
    }

    static int[] profile(Class<?> holder, String name, Class<?> parameter) throws Exception {
        return stop(holder.getDeclaredMethod(name, parameter), new java.lang.reflect.Method[] {
            Interrupted.class.getDeclaredMethod("main", String[].class),
            Class.forName("java.util.concurrent.ForkJoinWorkerThread").getDeclaredMethod("run")
        });
    }

    static void report(String what, int[] counts) {
        System.out.println(what + " " + Arrays.toString(counts));
        Checks.check(counts[1] >= counts[0] * 0.6, "too few traces");
        Checks.check(counts[3] >= counts[1] * 0.99, "traces end too soon");
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        int signals = Integer.parseInt(args[1]);
        HotSpots.workFor(200);
        start(100);
        while (count() < 4000) HotSpots.workFor(5);
        int[] counts = profile(HotSpots.class, "thirty", long.class);
        report("hot spots", counts);
        Checks.check(Math.abs(100.0 * counts[2] / counts[0] - 30) <= 5, "thirty is not 30%");

        start(100);
        for (int round = 0; count() < signals; round++) churn(round);
        report("churn", profile(Interrupted.class, "churn", int.class));

        // There is one carrier.
        Thread.ofVirtual().start(() -> start(100)).join();
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) threads[i] = Thread.ofVirtual().start(() -> {
            while (count() < signals) descend(30);
        });
        for (Thread thread : threads) thread.join();
        report("switches", profile(Interrupted.class, "descend", int.class));
        System.out.println("passed");
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        if (depth % 10 == 0) Thread.yield();
        sink = new int[depth];
    }
}
