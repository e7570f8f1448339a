import static harness.Show.show;

import harness.Loader;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Atomics, volatiles, the concurrent library, racing class initialisation, and stopping threads that spin. */
public class Concurrency {
    record Link(int value, Link next) {}

    static class Slow {
        static final AtomicInteger RUNS = new AtomicInteger();
        static int value;

        static {
            RUNS.incrementAndGet();
            for (int i = 0; i < 50_000; i++) set(i); // Other threads must wait even once `get` is hot.
            LockSupport.parkNanos(20_000_000);
            value = -1;
        }

        static void set(int n) { value = n + readSlow() % 2; }
        static int get() { return value; }
    }

    static int readSlow() { return Slow.get(); }

    static volatile boolean stop;
    static volatile int turn;
    static int plain;

    static void race(int count, java.util.function.IntConsumer job) throws Exception {
        CountDownLatch ready = new CountDownLatch(count);
        List<Thread> threads = IntStream.range(0, count).mapToObj(id -> Thread.ofPlatform().start(() -> {
            ready.countDown();
            while (ready.getCount() > 0) Thread.yield();
            job.accept(id);
        })).toList();
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws Exception {
        AtomicLong counter = new AtomicLong();
        AtomicReference<Link> stack = new AtomicReference<>();
        ConcurrentHashMap<Integer, Integer> map = new ConcurrentHashMap<>();
        ReentrantLock lock = new ReentrantLock();
        race(4, id -> {
            for (int i = 0; i < 5_000; i++) {
                int value = i;
                counter.addAndGet(1L << 32 | 1);
                stack.updateAndGet(top -> new Link(value, top));
                map.merge(i % 300, id, Integer::sum);
                lock.lock();
                plain++;
                lock.unlock();
            }
        });
        long sum = 0;
        for (Link link = stack.get(); link != null; link = link.next()) sum += link.value();
        show(counter, sum, map.hashCode(), plain);

        race(2, id -> {
            for (int i = id; i < 400; i += 2) {
                while (turn != i) Thread.yield();
                plain = plain * 31 + i;
                turn = i + 1;
            }
        });
        show("published", plain);

        AtomicInteger seen = new AtomicInteger();
        race(4, _ -> seen.addAndGet(readSlow()));
        show("initialised once", Slow.RUNS, seen);

        Object fresh = new Object();
        Loader loader = new Loader().copy("Concurrency$Link");
        Set<Object> answers = ConcurrentHashMap.newKeySet();
        race(4, _ -> answers.add(List.of(fresh.hashCode(), System.identityHashCode(new String("raced").intern()), Class.forName(loader.getUnnamedModule(), "Concurrency$Link") == null)));
        show("one hash and one string", answers.size());

        race(2, id -> {
            if (id == 0) {
                while (!stop) {} // No call and no allocation: only the loop's poll can stop this thread.
            } else {
                for (int i = 0; i < 3; i++) System.gc();
                stop = true;
            }
        });
        show(IntStream.range(0, 10_000).parallel().mapToLong(i -> (long) i * i).sum(),
                CompletableFuture.supplyAsync(() -> 6).thenCombineAsync(CompletableFuture.supplyAsync(() -> 7), (a, b) -> a * b).get());
    }
}
