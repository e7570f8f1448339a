import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Asks about other threads in each way that need not stop the world, and checks the answers. */
public class Errands {
    static final int ROUNDS = 300;
    static final com.sun.management.ThreadMXBean BEAN =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final CountDownLatch started = new CountDownLatch(3);
    static volatile MemorySegment shared;
    static volatile Object sink;

    static void spin() {
        for (started.countDown(); ; ) Thread.onSpinWait();
    }

    static void rest() {
        for (started.countDown(); ; ) LockSupport.park();
    }

    // Memory that is freed under it holds anything but ones, or is not there at all.
    static void read() {
        for (;;) {
            MemorySegment segment = shared;
            try {
                if (segment != null && segment.get(ValueLayout.JAVA_LONG, 0) != -1) Runtime.getRuntime().halt(2);
            } catch (IllegalStateException closed) {
                LockSupport.parkNanos(1000);
            }
        }
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static boolean isIn(StackTraceElement[] trace, String method) {
        return Arrays.stream(trace).anyMatch(frame -> frame.getMethodName().equals(method));
    }

    public static void main(String[] args) throws Exception {
        Thread spinner = Thread.ofPlatform().daemon().start(Errands::spin);
        Thread rester = Thread.ofPlatform().daemon().start(Errands::rest);
        Thread virtual = Thread.ofVirtual().start(Errands::spin);
        Thread.ofPlatform().daemon().start(Errands::read);
        started.await();
        for (int round = 0; round < ROUNDS; round++) {
            for (Thread each : List.of(spinner, rester, virtual)) {
                check(isIn(each.getStackTrace(), each == rester ? "rest" : "spin"), "the trace of " + each);
            }
            check(isIn(BEAN.getThreadInfo(rester.threadId(), 9).getStackTrace(), "rest"), "the bean's trace");
            check(BEAN.getThreadAllocatedBytes(spinner.threadId()) >= 0, "the bytes of a live thread");

            // It ends while it is being asked about.
            long before = BEAN.getTotalThreadAllocatedBytes();
            Thread brief = Thread.ofPlatform().start(() -> sink = new byte[100_000]);
            brief.getStackTrace();
            BEAN.getTotalThreadAllocatedBytes();
            brief.join();
            check(BEAN.getThreadAllocatedBytes(brief.threadId()) == -1, "the bytes of a dead thread");
            check(BEAN.getTotalThreadAllocatedBytes() - before >= 100_000, "the total");

            try (Arena arena = Arena.ofShared()) {
                shared = arena.allocate(64).fill((byte) -1);
                Thread.yield();
            }
        }
        System.out.println("answered");
    }
}
