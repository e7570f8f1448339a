import java.util.*;
import java.util.stream.IntStream;

/** Platform and virtual threads that compute one number again and again, until Meddler says that they are done. */
public class Busy {
    record Pair(long left, Pair right) {}

    static final Object LOCK = new Object();
    static volatile boolean done;
    static int shared;

    static long mix(Pair pair, int i) {
        Pair other = new Pair(pair.left + i, pair);
        synchronized (other) {
            return i % 7 == 0 ? risky(other.left) : other.left ^ other.right.left;
        }
    }

    static long risky(long value) {
        try {
            return 1000 / (value % 5);
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    static long round() {
        Map<String, Integer> counts = new HashMap<>();
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            Pair pair = new Pair(sum, null);
            sum += mix(pair, i) + counts.merge("key" + i % 9, 1, Integer::sum);
            if (i % 50 == 0) {
                synchronized (LOCK) {
                    shared++;
                    Thread.yield();
                }
            }
            sum += pair.left & 3;
        }
        return sum + IntStream.range(0, 20).mapToObj(Integer::toString).mapToInt(String::length).sum();
    }

    public static void main(String[] args) throws InterruptedException {
        done = args.length > 0;
        long expected = round();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            threads.add((i < 2 ? Thread.ofPlatform() : Thread.ofVirtual()).name("worker").start(() -> {
                while (!done) {
                    if (round() != expected) System.out.println("wrong");
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(expected);
    }
}
