import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Callable;

/** Usage: Exhaust RESOURCE. Uses it up, keeps the VM busy meanwhile, gives it back and uses it again. */
public class Exhaust {
    /** No limit that a test sets allows this many. */
    static final int MOST = 5000;

    static class Spare {}

    /** Collects, compiles, and loads classes of the JDK. */
    static long work() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += new int[16 + i % 64].length;
        System.gc();
        return sum + new java.util.concurrent.ConcurrentSkipListSet<>(List.of(1, 2)).size();
    }

    static void exhaust(Callable<AutoCloseable> take) throws Exception {
        List<AutoCloseable> held = new ArrayList<>(MOST);
        try {
            while (held.size() < MOST) held.add(take.call());
        } catch (OutOfMemoryError | IOException e) {
            System.out.println(e);
        }
        System.out.println(work());
        for (AutoCloseable each : held) each.close();
        held.clear();
        take.call().close();
        System.out.println("recovered");
    }

    static AutoCloseable holding(Object object) {
        return () -> object.hashCode();
    }

    static AutoCloseable thread() {
        CountDownLatch end = new CountDownLatch(1);
        Thread thread = new Thread(null, () -> {
            try {
                end.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }, "holder", 16 << 20);
        thread.start();
        return () -> {
            end.countDown();
            thread.join();
        };
    }

    public static void main(String[] args) throws Exception {
        byte[] spare = Exhaust.class.getResourceAsStream("Exhaust$Spare.class").readAllBytes();
        switch (args[0]) {
            case "files" -> exhaust(() -> new FileInputStream("/dev/null"));
            case "threads" -> exhaust(Exhaust::thread);
            case "direct" -> exhaust(() -> holding(ByteBuffer.allocateDirect(1 << 20)));
            case "metadata" -> exhaust(() -> holding(new ClassLoader() {
                final Class<?> defined = defineClass(null, spare, 0, spare.length);
            }));
            default -> System.out.println(work());
        }
    }
}
