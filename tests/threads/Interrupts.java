import static harness.Show.effect;
import static harness.Show.show;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Interrupts and permits, delivered before and during each way of blocking. */
public class Interrupts {
    static final Object LOCK = new Object();

    static void interruptBeforeAndDuring(String label, harness.Show.Statement blocking) throws Exception {
        Thread.currentThread().interrupt();
        effect(label, blocking);
        show("  flag", Thread.interrupted());

        Thread blocked = Thread.ofPlatform().start(() -> {
            effect(label, blocking);
            show("  flag", Thread.currentThread().isInterrupted());
        });
        while (blocked.getState() == Thread.State.RUNNABLE) Thread.yield();
        blocked.interrupt();
        blocked.join();
    }

    static void waitFor(long millis) throws InterruptedException {
        synchronized (LOCK) {
            try {
                LOCK.wait(millis);
            } finally {
                show("  holds the lock again", Thread.holdsLock(LOCK));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        interruptBeforeAndDuring("sleep", () -> Thread.sleep(Long.MAX_VALUE));
        interruptBeforeAndDuring("wait", () -> waitFor(0));
        interruptBeforeAndDuring("timed wait", () -> waitFor(Long.MAX_VALUE));
        interruptBeforeAndDuring("join", () -> Thread.currentThread().join());
        interruptBeforeAndDuring("park", () -> {
            do LockSupport.parkNanos(Long.MAX_VALUE); while (!Thread.currentThread().isInterrupted());
        });
        interruptBeforeAndDuring("queue", () -> new ArrayBlockingQueue<>(1).take());

        // Each of these must return by itself.
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        LockSupport.parkNanos(1_000_000);
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        LockSupport.parkUntil(1);
        waitFor(1);
        long start = System.nanoTime();
        Thread.sleep(20);
        show("slept long enough", System.nanoTime() - start >= 20_000_000);

        Thread entering;
        synchronized (LOCK) {
            entering = Thread.ofPlatform().start(() -> {
                synchronized (LOCK) {
                    show("entering a monitor is not interrupted", Thread.interrupted());
                }
            });
            while (entering.getState() != Thread.State.BLOCKED) Thread.yield();
            entering.interrupt();
        }
        entering.join();
        entering.interrupt();
        LockSupport.unpark(entering);
        show("ended", entering.isInterrupted());
    }
}
