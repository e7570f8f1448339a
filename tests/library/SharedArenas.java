import static harness.Show.show;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Closing a shared arena under threads that are using it, while another thread keeps using a different one. */
public class SharedArenas {
    /** So large that the C library unmaps it when it is freed, and a late access would fault. */
    static final long SIZE = 40 << 20;

    static volatile boolean done;

    static void closeUnder(String label, Consumer<MemorySegment> access) throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(SIZE);
        CountDownLatch started = new CountDownLatch(1);
        Thread user = Thread.ofPlatform().start(() -> {
            try {
                while (true) {
                    access.accept(segment);
                    started.countDown();
                }
            } catch (IllegalStateException e) {
                show(label, e.getMessage());
            }
        });
        started.await();
        arena.close();
        user.join();
    }

    static volatile int rounds;

    /** A long loop with no call in it, whose compiled code checks the arena only before it starts. */
    static void closeUnderCompiledLoop() throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(SIZE);
        Thread user = Thread.ofPlatform().start(() -> {
            try {
                for (; ; rounds++) {
                    for (int i = 0; i < SIZE / 4; i++) segment.setAtIndex(ValueLayout.JAVA_INT, i, i);
                }
            } catch (IllegalStateException e) {
                show("loop", e.getMessage());
            }
        });
        for (int waits = 0; waits < 100 && rounds < 5; waits++) Thread.sleep(10);
        arena.close();
        user.join();
    }

    public static void main(String[] args) throws Exception {
        MemorySegment other = Arena.ofShared().allocate(1 << 20);
        Thread bystander = Thread.ofPlatform().start(() -> {
            while (!done) other.fill((byte) 1);
        });
        closeUnder("get", segment -> segment.get(ValueLayout.JAVA_LONG, 4096));
        closeUnder("fill", segment -> segment.fill((byte) 2));
        closeUnder("copy", segment -> MemorySegment.copy(segment, 0, segment, SIZE / 2, SIZE / 2));
        closeUnderCompiledLoop();
        done = true;
        bystander.join();
        show(other.get(ValueLayout.JAVA_BYTE, 0));
    }
}
