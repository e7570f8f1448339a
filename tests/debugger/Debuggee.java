import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/**
 * The program that Debugger steers: a method here for each of its chapters. A comment such as {@code // @name} names a
 * line for it. What is warmed up is compiled by the time that the debugger looks.
 */
public class Debuggee {
    static final int WARM = Integer.getInteger("warm", 40_000);
    static volatile boolean done;
    static int calls;

    public static void main(String[] args) throws Exception {
        pause();
        classes();
        stepping();
        locals(7, "seven");
        compiledFrames();
        watchpoints();
        if (args.length > 0) return; // What follows needs the debugger to end.
        exceptions();
        methods();
        evaluation();
        hotSwap();
        dropping();
        earlyReturn();
        monitors();
        heap();
        suspension();
        virtualThreads();
    }

    /** It has a breakpoint throughout. */
    static void pause() {
    }

    static void say(Object text) {
        System.out.println(text);
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static class Late<T extends Number> implements Comparable<T> {
        static int first = 5; // @initializer
        private List<T> items;

        public int compareTo(T other) {
            List<String> names = new ArrayList<>();
            return names.size();
        }

        native void absent();
    }

    static void classes() {
        say(Late.first);
    }

    static int twice(int x) {
        int y = x * 2;
        return y;
    }

    static void fail() {
        throw new IllegalStateException("failed");
    }

    static void stepping() {
        int sum = 0;
        for (int i = 0; i < WARM; i++) sum += twice(i) & 1;
        IntSupplier lambda = () -> twice(4);
        lambda.getAsInt();
        sum += twice(1); // @stepping
        sum += twice(2);
        sum += lambda.getAsInt();
        for (int i = 0; i < 2; i++) {
            sum += Integer.toString(i).length();
        }
        try {
            fail();
        } catch (IllegalStateException e) {
            sum++;
        }
        sum += twice(3);
        say(sum);
    }

    static void locals(int number, String word) {
        boolean z = true;
        byte b = -1;
        char c = 'c';
        long j = 1L << 40;
        float f = 1.5f;
        double d = -2.5;
        int[] array = {1, 2};
        Object dead = new StringBuilder("dead").toString();
        System.gc();
        say(number + " " + word + " " + z + " " + b + " " + c + " " + j + " " + f + " " + d + " " + array[1]); // @locals
    }

    static class Point {
        int x;
        Point next;

        Point(int x, Point next) {
            this.x = x;
            this.next = next;
        }
    }

    static long outer(int i) {
        double half = i / 2.0;
        Point point = new Point(i, new Point(-i, null));
        String unused = "unused";
        long inner = middle(i + 1, point);
        return inner + point.x + point.next.x + (long) half;
    }

    static long middle(int i, Point same) {
        long wide = i * 3L;
        Integer box = i & 63;
        deepest(i);
        return wide + same.x + box;
    }

    static void deepest(int i) {
        if (i == 11 && done) calls++; // @deepest
    }

    static void compiledFrames() {
        pause();
        for (int i = 0; i < WARM; i++) outer(i);
        done = true;
        pause();
        say(outer(10));
        done = false;
    }

    static class Account {
        static long total;
        int balance;
        String owner;

        void deposit(int amount) {
            balance += amount;
            total += amount;
        }
    }

    static void watchpoints() {
        Account account = new Account();
        for (int i = 0; i < WARM; i++) account.deposit(0);
        pause();
        account.deposit(3);
        account.owner = "owner";
        account.deposit(4);
        pause();
        account.deposit(5);
        say(account.balance);
    }

    static int divide(int by) {
        try {
            return 10 / by;
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    static int passOn() {
        try {
            try {
                fail();
            } finally {
                calls++;
            }
        } catch (RuntimeException e) {
            return 1;
        }
        return 0;
    }

    static void exceptions() throws Exception {
        for (int i = 0; i < WARM; i++) divide(i % 50);
        for (int i = 0; i < WARM / 10; i++) passOn();
        Thread thread = new Thread(Debuggee::fail, "failing");
        thread.setUncaughtExceptionHandler((t, e) -> say(e.getMessage()));
        pause();
        say(divide(0) + passOn());
        thread.start();
        thread.join();
        pause();
    }

    static class Traced {
        static synchronized double all(int depth) {
            while (depth > 1) depth--;
            new Traced().text();
            try {
                throwing();
            } catch (IllegalStateException e) {
                calls++;
            }
            return twice(depth) + 0.5;
        }

        static void throwing() {
            fail();
        }

        String text() {
            return Thread.holdsLock(this) ? "locked" : "text";
        }
    }

    static void methods() {
        for (int i = 0; i < WARM / 10; i++) Traced.all(3);
        pause();
        Traced.all(3);
        pause();
    }

    static String join(String a, long b, double c) {
        System.gc();
        return a + b + c;
    }

    static void evaluation() {
        String kept = new StringBuilder("kept").toString();
        pause();
        say(kept);
    }

    static class Swapped {
        static String version() {
            pause();
            return "before";
        }

        static void run() {
            say(version());
            say(version()); // @unchanged
        }
    }

    static void hotSwap() {
        Swapped.run();
    }

    static int lower(long a, String b, int c, int d, int e, double f, Object g) {
        say("lower " + a + b + c + d + e + f + g);
        synchronized (Debuggee.class) {
            return c; // @lower
        }
    }

    static int upper(IntSupplier supplier) {
        say("upper");
        return 100 + supplier.getAsInt();
    }

    static int step(int x) {
        return 1000 + checked(x, "compiled");
    }

    static int checked(int x, String word) {
        if (x < 0) calls++;
        return x + word.length();
    }

    static int risky(int by) {
        return 12 / by;
    }

    static void dropping() {
        say(upper(() -> lower(1, "b", 3, 4, 5, 6, "g")) + " " + Thread.holdsLock(Debuggee.class));
        pause();
        for (int i = 0; i < WARM; i++) step(i);
        say(step(-21));
        say(risky(0));
    }

    static synchronized long wide() {
        return 1; // @wide
    }

    static Object object() {
        return "own"; // @object
    }

    static void nothing() {
        say("not skipped"); // @nothing
    }

    static void earlyReturn() {
        pause();
        nothing();
        say(wide() + " " + object() + " " + Thread.holdsLock(Debuggee.class));
    }

    static class Lock {}

    static void contendFor(Lock lock, Runnable meanwhile) throws InterruptedException {
        Thread contender = new Thread(() -> {
            synchronized (lock) {
                calls++;
            }
        }, "contender");
        synchronized (lock) {
            contender.start();
            await(contender, Thread.State.BLOCKED);
            meanwhile.run();
        }
        contender.join();
    }

    static synchronized void holdingTwo(Lock lock) {
        synchronized (lock) {
            pause();
        }
    }

    static void monitors() throws InterruptedException {
        Lock lock = new Lock();
        contendFor(lock, () -> holdingTwo(lock));
        pause();
        contendFor(lock, () -> {});
        synchronized (lock) {
            lock.wait(1);
        }
        pause();
    }

    static class Node {
        static Node root;
        Node next;
    }

    static class Passing {}

    static void defineAndDrop() throws IOException, IllegalAccessException {
        try (InputStream bytes = Debuggee.class.getResourceAsStream("Debuggee$Passing.class")) {
            MethodHandles.lookup().defineHiddenClass(bytes.readAllBytes(), true);
        }
    }

    static void heap() throws Exception {
        Node.root = new Node();
        Node.root.next = new Node();
        Node[] array = {Node.root.next, new Node()};
        pause();
        array[1] = null;
        defineAndDrop();
        while (!done) {
            System.gc();
            Thread.sleep(10);
        }
        done = false;
        pause();
    }

    static void spin(CountDownLatch warm) {
        boolean ends = false;
        for (long rounds = 0; !ends; rounds++) {
            if (rounds % 1024 == 0 && rounds > WARM * 10L) warm.countDown();
        }
        say("spun");
    }

    static void nap() {
        try {
            Thread.sleep(1_000_000);
        } catch (Throwable e) {
            say(e.getClass());
        }
    }

    static void suspension() throws Exception {
        CountDownLatch warm = new CountDownLatch(1);
        Thread spinner = new Thread(() -> spin(warm), "spinner");
        spinner.start();
        warm.await();
        pause();
        spinner.join();
        for (int i = 0; i < 2; i++) {
            Thread sleeper = new Thread(Debuggee::nap, "sleeper");
            sleeper.start();
            await(sleeper, Thread.State.TIMED_WAITING);
            pause();
            sleeper.join();
        }
    }

    static int parkDeep(int depth, String word) {
        if (depth > 0) return parkDeep(depth - 1, word) + 1;
        while (!done) LockSupport.park();
        return word.length(); // @unparked
    }

    static void inVirtualThread() {
        try {
            int length = parkDeep(20, "word");
            Thread.sleep(1); // @sleeps
            length++;
            say(length);
        } catch (InterruptedException e) {
            say(e);
        }
    }

    static void virtualThreads() throws Exception {
        pause();
        Thread thread = Thread.ofVirtual().name("virtual").start(Debuggee::inVirtualThread);
        await(thread, Thread.State.WAITING);
        pause();
        done = true;
        LockSupport.unpark(thread);
        Thread.sleep(50);
        pause();
        thread.join();
    }
}
