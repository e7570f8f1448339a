import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Mutual exclusion, recursion, wait and notify, while collections move the locked objects. */
public class Monitors {
    static class Account {
        long balance;

        synchronized void add(long amount) { balance += amount; }
    }

    static class Mailbox {
        Integer item;

        synchronized void put(int value) throws InterruptedException {
            while (item != null) wait();
            item = value;
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (item == null) wait();
            int value = item;
            item = null;
            notifyAll();
            return value;
        }
    }

    interface Job {
        void run(int id) throws Exception;
    }

    static int total;

    static synchronized void count() { total++; }

    static void inParallel(int count, Job job) throws Exception {
        try (var pool = Executors.newFixedThreadPool(count)) {
            List<Callable<Object>> tasks = IntStream.range(0, count).<Callable<Object>>mapToObj(id -> () -> { job.run(id); return null; }).toList();
            for (var result : pool.invokeAll(tasks)) result.get();
        }
    }

    /** Holds `depth` objects, each twice, and waits on the first of them at the bottom. */
    static int nest(Object first, int depth) throws InterruptedException {
        Object own = new Object();
        synchronized (own) {
            synchronized (first) {
                synchronized (own) {
                    if (depth > 0) return nest(first, depth - 1) + (Thread.holdsLock(own) && Thread.holdsLock(first) ? 1 : 0);
                    System.gc();
                    first.wait(1);
                    return 0;
                }
            }
        }
    }

    /** Counts the locks that are held, before and after they move, and that can be taken again. */
    static int holdAll(Object[] locks, int from, Object foreign) {
        if (from < locks.length) {
            synchronized (locks[from]) {
                return holdAll(locks, from + 1, foreign);
            }
        }
        int found = Thread.holdsLock(foreign) ? -1 : 0;
        for (int round = 0; round < 2; round++, System.gc()) {
            for (Object lock : locks) {
                if (!Thread.holdsLock(lock)) continue;
                synchronized (lock) {
                    found++;
                }
            }
        }
        return found;
    }

    public static void main(String[] args) throws Exception {
        Account[] accounts = {new Account(), new Account(), new Account()};
        int hash = accounts[0].hashCode();
        inParallel(4, id -> {
            for (int i = 0; i < 20_000; i++) {
                Account account = accounts[i % accounts.length];
                synchronized (account) {
                    account.add(id);
                    account.balance++;
                    if (i % 7_000 == id) System.gc();
                    if (i % 500 == id) Thread.yield();
                }
                count();
            }
        });
        show(accounts[0].balance, accounts[1].balance, accounts[2].balance, total, accounts[0].hashCode() == hash);

        Mailbox mailbox = new Mailbox();
        AtomicLong received = new AtomicLong();
        inParallel(4, id -> {
            for (int i = 0; i < 500; i++) {
                if (id < 2) mailbox.put(i);
                else received.addAndGet(mailbox.take());
            }
        });
        show(received);

        Object first = new Object();
        AtomicInteger held = new AtomicInteger();
        inParallel(2, _ -> held.addAndGet(nest(first, 300)));
        show(held, Thread.holdsLock(first));
        Object[] many = new Object[400];
        java.util.Arrays.setAll(many, _ -> new Object());
        synchronized (first) {
            inParallel(1, _ -> show("found among many", holdAll(many, 0, first), holdAll(many, 200, first)));
        }

        effect("wait", first::wait);
        effect("notify", first::notify);
        effect("notifyAll", first::notifyAll);
        value("holdsLock", () -> Thread.holdsLock(null));
        synchronized (first) {
            effect("negative timeout", () -> first.wait(-1));
            inParallel(1, _ -> effect("held by another", first::notify));
            int hashedWhileLocked = first.hashCode();
            first.notify();
            System.gc();
            show(first.hashCode() == hashedWhileLocked);
        }
    }
}
