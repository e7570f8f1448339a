// Options: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
// Override: -XX:GCStressInterval=9973
import static harness.Show.mix;
import static harness.Show.show;
import static harness.Show.value;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Far more virtual threads than carriers: their frames survive, and their stacks are their own. */
public class VirtualThreads {
    static final ScopedValue<Integer> ID = ScopedValue.newInstance();
    static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();

    static <T> FutureTask<T> start(Callable<T> body) {
        FutureTask<T> task = new FutureTask<>(body);
        Thread.startVirtualThread(task);
        return task;
    }

    static long sum(List<FutureTask<Long>> tasks) throws Exception {
        long checksum = 0;
        for (FutureTask<Long> task : tasks) checksum = mix(checksum, task.get());
        return checksum;
    }

    static long descend(int depth, long wide, double real, String text, int[] cell) {
        Object own = new int[] {depth};
        float narrow = depth / 3f;
        if (depth % 7 == 0) Thread.yield();
        long below = depth == 0 ? 0 : descend(depth - 1, wide * 31 + depth, real * 1.5, text, cell);
        cell[0]++;
        return mix(below, wide + (long) real + text.length() + ((int[]) own)[0] + (long) narrow + cell[0]);
    }

    static long work(int id) throws Exception {
        Thread self = Thread.currentThread();
        LOCAL.set(id);
        return ScopedValue.where(ID, id).call(() -> {
            long checksum = 0;
            for (int round = 0; round < 10; round++) {
                checksum = mix(checksum, descend((id + round * 11) % 40, id, id, Integer.toString(id), new int[1]));
                if (ID.get() != id || LOCAL.get() != id || Thread.currentThread() != self) throw new AssertionError();
            }
            return checksum;
        });
    }

    static int failAfterYield(int depth, List<Integer> unwound) {
        try {
            if (depth > 0) return failAfterYield(depth - 1, unwound);
            Thread.yield();
            throw new IllegalStateException();
        } finally {
            Thread.yield();
            unwound.add(depth);
        }
    }

    static int overflow(int depth) {
        if (depth == 500) Thread.yield();
        return overflow(depth + 1) + 1;
    }

    static List<String> names(Stream<StackTraceElement> trace) {
        return trace.map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda$")).toList();
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void spin(AtomicBoolean isSpinning, AtomicBoolean isOver) {
        isSpinning.set(true);
        while (!isOver.get()) Thread.onSpinWait();
    }

    static List<String> traceAfterYield(int depth) {
        if (depth > 0) return List.copyOf(traceAfterYield(depth - 1));
        Thread.yield();
        return names(Arrays.stream(new Throwable().getStackTrace()));
    }

    static void traces() throws Exception {
        show("partly frozen", start(() -> traceAfterYield(6)).get());
        show("own", start(() -> names(Arrays.stream(new Throwable().getStackTrace()))).get());
        show("walked", start(() -> StackWalker.getInstance()
                .walk(frames -> names(frames.map(StackWalker.StackFrame::toStackTraceElement)))).get());

        Thread parked = Thread.startVirtualThread(LockSupport::park);
        await(parked, Thread.State.WAITING);
        System.gc();
        show("parked", names(Arrays.stream(parked.getStackTrace())));
        LockSupport.unpark(parked);
        parked.join();
        show("ended", parked.getStackTrace().length, parked.getState());

        AtomicBoolean isSpinning = new AtomicBoolean(), isOver = new AtomicBoolean();
        Thread mounted = Thread.startVirtualThread(() -> spin(isSpinning, isOver));
        while (!isSpinning.get()) Thread.sleep(1);
        show("mounted", names(Arrays.stream(mounted.getStackTrace())).stream().dropWhile(name -> !name.equals("spin")).toList());
        show("carriers show it", Thread.getAllStackTraces().values().stream()
                .anyMatch(trace -> names(Arrays.stream(trace)).contains("spin")));
        isOver.set(true);
        mounted.join();
    }

    /** Every client is blocked in a read before any is answered. */
    static long sockets(int count) throws Exception {
        try (ServerSocket server = new ServerSocket(0, count, InetAddress.getLoopbackAddress())) {
            List<FutureTask<Long>> clients = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int id = i;
                clients.add(start(() -> {
                    try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                        socket.getOutputStream().write(id);
                        return (long) socket.getInputStream().read();
                    }
                }));
            }
            List<Socket> accepted = new ArrayList<>();
            while (accepted.size() < count) accepted.add(server.accept());
            for (Socket socket : accepted) {
                try (socket) {
                    socket.getOutputStream().write(socket.getInputStream().read() + 1);
                }
            }
            return sum(clients);
        }
    }

    static class Initialised {
        static final boolean STAYED;

        static {
            String before = Thread.currentThread().toString();
            LockSupport.parkNanos(2_000_000);
            Thread.yield();
            STAYED = before.equals(Thread.currentThread().toString());
        }
    }

    public static void main(String[] args) throws Exception {
        List<FutureTask<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            int id = i;
            tasks.add(start(() -> work(id)));
        }
        show("frames", sum(tasks));

        tasks.clear();
        CountDownLatch arrived = new CountDownLatch(5000), gate = new CountDownLatch(1);
        for (long i = arrived.getCount(); i > 0; i--) {
            long[] own = {i};
            tasks.add(start(() -> {
                arrived.countDown();
                gate.await();
                return own[0];
            }));
        }
        arrived.await();
        System.gc();
        gate.countDown();
        show("parked together", sum(tasks));

        List<Integer> unwound = new ArrayList<>();
        value("exception", () -> start(() -> failAfterYield(3, unwound)).get());
        show(unwound);
        show("deep", start(() -> descend(1500, 1, 0, "", new int[1])).get());
        value("overflow", () -> start(() -> overflow(0)).get());
        show("pinned by an initialiser", start(() -> Initialised.STAYED).get());
        value("interrupted", () -> start(() -> {
            Thread self = Thread.currentThread();
            start(() -> {
                await(self, Thread.State.TIMED_WAITING);
                self.interrupt();
                return null;
            });
            Thread.sleep(600_000);
            return null;
        }).get());
        traces();
        show("sockets", sockets(30));
    }
}
