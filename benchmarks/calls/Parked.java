import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Many parked virtual threads: the time to start and park each, and the mean pause while the program then makes
 * nothing but garbage. Argument: how many.
 */
public class Parked {
    static final int PAUSES = 40;
    static volatile boolean isOver;
    static Object litter;

    static long total(java.util.function.ToLongFunction<GarbageCollectorMXBean> figure) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(figure).sum();
    }

    static void litterThrough(int pauses) {
        long end = total(GarbageCollectorMXBean::getCollectionCount) + pauses;
        while (total(GarbageCollectorMXBean::getCollectionCount) < end) {
            for (int i = 0; i < 10_000; i++) litter = new byte[1000];
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        CountDownLatch started = new CountDownLatch(threads.length);
        long start = System.nanoTime();
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                while (!isOver) LockSupport.park();
            });
        }
        started.await();
        System.out.println("start_ns " + (System.nanoTime() - start) / threads.length);

        System.gc();
        litterThrough(2);
        long before = total(GarbageCollectorMXBean::getCollectionTime);
        litterThrough(PAUSES);
        long milliseconds = Math.max(total(GarbageCollectorMXBean::getCollectionTime) - before, 1);
        System.out.println("pause_us " + milliseconds * 1000 / PAUSES);

        isOver = true;
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
        System.out.println("ended " + threads.length);
    }
}
