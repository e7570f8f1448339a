package harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Repeats checks on two threads while a third collects, so that they meet objects on the move. */
public final class Collecting {
    public static final int THREADS = 2;
    public static final int ITEMS = 200;
    private static final int COLLECTIONS = 12;
    private static final int FEWEST_ROUNDS = 6;

    public interface Check {
        boolean holdsFor(int item) throws Throwable;
    }

    private static volatile boolean collecting;
    private static Object litter;

    private Collecting() {}

    /** Leaves garbage behind the object, which makes its region worth evacuating. */
    public static <T> T amidGarbage(T object) {
        litter = new long[24];
        return object;
    }

    /** Each thread asks for checks of its own, on new objects, every few rounds. Prints whether each always held. */
    public static void run(Supplier<Map<String, Check>> checks) throws InterruptedException {
        Map<String, Object> failures = new ConcurrentHashMap<>();
        Set<String> names = new TreeSet<>(checks.get().keySet());
        List<Thread> threads = new ArrayList<>();
        collecting = true;
        for (int i = 0; i < THREADS; i++) {
            threads.add(Thread.ofPlatform().start(() -> {
                do {
                    Map<String, Check> own = checks.get();
                    for (int round = 0; round < FEWEST_ROUNDS; round++) own.forEach((name, check) -> repeat(name, check, failures));
                } while (collecting);
            }));
        }
        for (int i = 0; i < COLLECTIONS; i++) System.gc();
        collecting = false;
        for (Thread thread : threads) thread.join();
        for (String name : names) Show.show(name, failures.getOrDefault(name, "holds"));
    }

    private static void repeat(String name, Check check, Map<String, Object> failures) {
        try {
            for (int item = 0; item < ITEMS; item++) {
                if (!check.holdsFor(item)) failures.put(name, "fails");
            }
        } catch (Throwable thrown) {
            failures.put(name, thrown);
        }
    }
}
