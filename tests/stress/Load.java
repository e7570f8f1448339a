import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/** Usage: Load KIND SIZE. The process that Limits measures. It checks its result, and prints its peak memory in KB. */
public class Load {
    static final int CALLS = 20_000, NODES_PER_LIST = 2048;

    record Node(Node next, long[] payload) {}

    static void check(long actual, long expected) {
        if (actual != expected) throw new AssertionError(actual + " is not " + expected);
    }

    static IntUnaryOperator generated(int number) throws Exception {
        return (IntUnaryOperator) Class.forName("Generated" + number).getConstructor().newInstance();
    }

    static void callClasses(int count) throws Exception {
        for (int i = 0; i < count; i++) check(generated(i).applyAsInt(1), 1);
    }

    static void callMethod(int steps) throws Exception {
        IntUnaryOperator method = generated(0);
        for (int i = 0; i < CALLS; i++) check(method.applyAsInt(i), Math.min(i, steps));
    }

    static void collectAmongThreads(int count) throws Exception {
        CountDownLatch started = new CountDownLatch(count), collected = new CountDownLatch(1);
        AtomicInteger finished = new AtomicInteger();
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = Thread.ofPlatform().daemon().start(() -> {
                started.countDown();
                try {
                    collected.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                finished.incrementAndGet();
            });
        }
        started.await();
        System.gc();
        collected.countDown();
        for (Thread thread : threads) thread.join();
        check(finished.get(), count);
    }

    /** Fills a third of the heap with lists of half a megabyte or so, and replaces each three times. */
    static void turnHeapOver(int megabytes) {
        Node[] lists = new Node[megabytes * 2 / 3];
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < lists.length; i++) {
                lists[i] = null;
                for (int n = 0; n < NODES_PER_LIST; n++) {
                    lists[i] = new Node(lists[i], new long[27]);
                    lists[i].payload[0] = i;
                }
            }
        }
        System.gc();
        for (int i = 0; i < lists.length; i++) {
            long sum = 0;
            for (Node node = lists[i]; node != null; node = node.next) sum += node.payload[0];
            check(sum, (long) i * NODES_PER_LIST);
        }
    }

    /** A figure in KB from one of the kernel's tables. */
    static long kilobytes(String file, String name) throws Exception {
        for (String line : Files.readAllLines(Path.of(file))) {
            if (line.startsWith(name)) return Long.parseLong(line.replaceAll("\\D", ""));
        }
        throw new AssertionError(file + " has no " + name);
    }

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "classes", "jars" -> callClasses(size);
            case "method" -> callMethod(size);
            case "threads" -> collectAmongThreads(size);
            case "heap" -> turnHeapOver(size);
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println(kilobytes("/proc/self/status", "VmHWM"));
    }
}
