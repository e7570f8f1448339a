// Options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// Override: -XX:GCStressInterval=9973
import static harness.Show.effect;
import static harness.Show.show;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Virtual threads give up their carrier in synchronized and wait. There is only one, so else this would hang. */
public class VirtualMonitors {
    static final Object LOCK = new Object();

    interface Job {
        void run(int id) throws Exception;
    }

    static class Mailbox {
        Integer item;

        synchronized Integer swap(Integer value) throws InterruptedException {
            while ((item == null) == (value == null)) wait();
            Integer old = item;
            item = value;
            notifyAll();
            return old;
        }
    }

    static Thread virtual(Job job, int id) {
        return start(Thread.ofVirtual(), job, id);
    }

    static Thread start(Thread.Builder builder, Job job, int id) {
        return builder.uncaughtExceptionHandler((thread, thrown) -> show("uncaught", thrown)).start(() -> {
            try {
                job.run(id);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
    }

    /** Each fourth is a platform thread. */
    static void together(int count, Job job) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int id = 0; id < count; id++) threads.add(start(id % 4 == 3 && id < 16 ? Thread.ofPlatform() : Thread.ofVirtual(), job, id));
        for (Thread thread : threads) thread.join();
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static class Counter {
        long value;

        synchronized void add(int amount, double scale) {
            long before = value;
            if (amount % 5 == 0) Thread.yield();
            synchronized (this) {
                value = before + (long) (amount * scale);
            }
        }
    }

    static void exclusion() throws InterruptedException {
        Counter counter = new Counter();
        together(24, id -> {
            for (int i = 0; i < 300; i++) counter.add(i + id, 2.0);
            if (Thread.holdsLock(counter)) throw new AssertionError();
        });
        show("counter", counter.value);

        Mailbox mailbox = new Mailbox();
        Counter received = new Counter();
        together(12, id -> {
            for (int i = 0; i < 100; i++) {
                if (id < 6) mailbox.swap(i);
                else received.add(mailbox.swap(null), 1);
            }
        });
        show("mailbox", received.value);
    }

    static void waiting(String label, long milliseconds, Job wake) throws InterruptedException {
        Thread waiter = virtual(id -> {
            Object other = new Object();
            synchronized (other) {
                synchronized (LOCK) {
                    synchronized (LOCK) {
                        effect(label, () -> LOCK.wait(milliseconds));
                    }
                    show(Thread.holdsLock(LOCK), Thread.holdsLock(other), Thread.interrupted());
                }
            }
        }, 0);
        if (wake != null) {
            await(waiter, milliseconds == 0 ? Thread.State.WAITING : Thread.State.TIMED_WAITING);
            current = waiter;
            System.gc();
            virtual(wake, 0).join();
        }
        waiter.join();
    }

    static volatile Thread current;

    /** Each waits for an object of its own, and all for one more. */
    static void crowd(int count) throws InterruptedException {
        boolean[][] flags = new boolean[count + 1][1];
        CountDownLatch arrived = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(virtual(id -> {
                arrived.countDown();
                for (boolean[] flag : List.of(flags[id], flags[count])) {
                    synchronized (flag) {
                        while (!flag[0]) flag.wait();
                    }
                }
            }, i));
        }
        arrived.await();
        for (boolean[] flag : flags) {
            synchronized (flag) {
                flag[0] = true;
                flag.notifyAll();
            }
        }
        for (Thread thread : threads) thread.join();
        show("crowd", threads.size());
    }

    static class Pinned {
        static {
            synchronized (LOCK) {
                show("pinned, behind an unmounted contender");
            }
        }
    }

    public static void main(String[] args) throws Exception {
        exclusion();
        waiting("timeout", 20, null);
        for (long milliseconds : new long[] {0, 600_000}) {
            waiting("interrupt", milliseconds, id -> current.interrupt());
            waiting("notify", milliseconds, id -> {
                synchronized (LOCK) {
                    LOCK.notify();
                    await(current, Thread.State.BLOCKED);
                    show("blocked in", current.getStackTrace()[0].getMethodName());
                }
            });
            waiting("interrupt after notify", milliseconds, id -> {
                synchronized (LOCK) {
                    LOCK.notify();
                    current.interrupt();
                    Thread.yield();
                }
            });
        }
        crowd(3000);

        Thread unmounted, pinned;
        synchronized (LOCK) {
            unmounted = virtual(id -> {
                synchronized (LOCK) {
                    Thread.yield();
                }
            }, 0);
            await(unmounted, Thread.State.BLOCKED);
            pinned = virtual(id -> new Pinned(), 0);
            await(pinned, Thread.State.BLOCKED);
        }
        unmounted.join();
        pinned.join();
    }
}
