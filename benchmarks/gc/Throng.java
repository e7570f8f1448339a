import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Collections while very many threads wait, each frame of which holds an object. Arguments: platform threads, the
 * depth of their stacks, virtual threads.
 */
public class Throng {
    static final int WHOLE_COLLECTIONS = 3;
    static final int KILOBYTES_BETWEEN = 2_000_000;
    static final LongAdder total = new LongAdder();
    static CountDownLatch waiting;
    static volatile boolean isOver;
    static Object litter;

    static int waitBelow(int depth) {
        int[] held = {depth};
        litter = held;
        if (depth > 0) return waitBelow(depth - 1) + held[0];
        waiting.countDown();
        while (!isOver) LockSupport.park();
        return held[0];
    }

    public static void main(String[] args) throws InterruptedException {
        int platform = Integer.parseInt(args[0]);
        int depth = Integer.parseInt(args[1]);
        Thread[] threads = new Thread[platform + Integer.parseInt(args[2])];
        waiting = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = i < platform
                    ? Thread.ofPlatform().start(() -> total.add(waitBelow(depth)))
                    : Thread.startVirtualThread(() -> total.add(waitBelow(1)));
        }
        waiting.await();
        for (int i = 0; i < WHOLE_COLLECTIONS; i++) {
            for (int j = 0; j < KILOBYTES_BETWEEN; j++) litter = new byte[1000];
            System.gc();
        }
        isOver = true;
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
        System.out.println("total " + total);
    }
}
