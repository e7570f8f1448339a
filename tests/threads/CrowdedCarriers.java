// Options: -Djdk.virtualThreadScheduler.parallelism=3 -Xmx32m
// Override: -XX:GCStressInterval=9973
import static harness.Show.show;

import harness.Collecting;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Frames move between carriers while their objects move, their code is invalidated and their stacks are read. */
public class CrowdedCarriers {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle VERSION = SITE.dynamicInvoker();
    static final Object LOCK = new Object();
    static final Set<String> FAULTS = ConcurrentHashMap.newKeySet();
    static volatile int announced;
    static volatile boolean isOver;

    static void descend(int depth, int[] callers, Random random) throws Throwable {
        int[] own = Collecting.amidGarbage(new int[] {depth}), rare = depth % 3 == 0 ? new int[] {-depth} : null;
        int choice = random.nextInt(40);
        if (choice < 6 || depth == 0) Thread.yield();
        if (choice == 6) {
            synchronized (LOCK) { Thread.yield(); }
        }
        if (depth == 0 && choice > 35) throw new IllegalStateException();
        try {
            if (depth > 0) descend(depth - 1, own, random);
        } catch (IllegalStateException e) {
            if (choice % 4 != 0) throw e;
        }
        int least = announced;
        if ((int) VERSION.invokeExact() < least) FAULTS.add("invalid code ran");
        if (callers[0] != depth + 1 || own[0] != depth || (rare != null && rare[0] != -depth)) FAULTS.add("wrong object");
    }

    static void work(int seed) {
        Random random = new Random(seed);
        do {
            int depth = random.nextInt(seed % 4 == 0 ? 200 : 30);
            try {
                descend(depth, new int[] {depth + 1}, random);
            } catch (IllegalStateException expected) {
                // No frame chose to catch it.
            } catch (Throwable thrown) {
                FAULTS.add(thrown.toString());
            }
        } while (!isOver);
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            int seed = i;
            threads.add(Thread.startVirtualThread(() -> work(seed)));
        }
        for (int version = 1; version <= 12; version++) {
            Thread.sleep(20);
            SITE.setTarget(MethodHandles.constant(int.class, version));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
            announced = version;
            threads.get(version - 1).getStackTrace();
            if (version % 3 == 0) System.gc();
        }
        isOver = true;
        for (Thread thread : threads) thread.join();
        show(FAULTS);
    }
}
