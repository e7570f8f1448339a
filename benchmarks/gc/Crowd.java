import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a large machine would contend for: many threads allocate, keep some of it for a while, and
 * with each object do one more thing that a VM has a table or a queue for. Arguments: the name of
 * that chore; the number of objects; the path of libcalls.so.
 */
public class Crowd {
    record Node(Object payload, Node next) {}

    interface Chore {
        Object run(int thread, int i);
    }

    static final int THREADS = 16;
    static final int KEPT_BY_EACH = 1 << 15;

    static native void holdGlobally(Object object);

    public static void main(String[] args) throws InterruptedException {
        System.load(Path.of(args[2]).toAbsolutePath().toString());
        Chore chore = choreOf(args[0]);
        int count = Integer.parseInt(args[1]) / THREADS;
        long[] sums = new long[THREADS];
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < THREADS; t++) {
            int thread = t;
            threads.add(Thread.ofPlatform().start(() -> sums[thread] = work(chore, thread, count)));
        }
        long sum = 0;
        for (int t = 0; t < THREADS; t++) {
            threads.get(t).join();
            sum += sums[t];
        }
        System.out.println("result " + sum);
    }

    static Chore choreOf(String name) {
        return switch (name) {
            case "objects" -> (thread, i) -> new int[i & 7];
            // From too large for a thread's buffer to larger than a region.
            case "arrays" -> (thread, i) -> new byte[i % 512 != 0 ? 8 : 20_000 << (i / 512 % 7)].length;
            case "interning" -> (thread, i) -> Integer.toString(i * THREADS + thread / 2).intern();
            case "references" -> (thread, i) -> new WeakReference<>(new int[1], null);
            case "monitors" -> (thread, i) -> {
                Object lock = new int[1];
                synchronized (lock) {
                    lock.notifyAll();
                    return System.identityHashCode(lock) == 0 ? null : lock;
                }
            };
            case "globals" -> (thread, i) -> {
                Object object = new int[1];
                holdGlobally(object);
                return object;
            };
            default -> throw new IllegalArgumentException("There is no chore named " + name);
        };
    }

    static long work(Chore chore, int thread, int count) {
        Node[] kept = new Node[KEPT_BY_EACH];
        long replaced = 0;
        for (int i = 0; i < count; i++) {
            int place = i % kept.length;
            if (kept[place] != null) replaced++;
            kept[place] = new Node(chore.run(thread, i), new Node(new byte[64], null));
        }
        return replaced;
    }
}
