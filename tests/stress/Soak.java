import harness.Loader;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Usage: Soak SECONDS. A server and its paced clients. Each connection gets a new thread and a new copy of a plug-in,
 * which grows hot, is deoptimised and is dropped. It fails on a wrong answer, or if memory grows after the first third.
 */
public class Soak {
    static final int CLIENTS = 2, REQUESTS_PER_CONNECTION = 40, PAUSE_MILLIS = 5, TIMEOUT_MILLIS = 60_000;
    static final int TERMS = 5_000, SAMPLES_PER_THIRD = 10, TOLERATED_GROWTH_KB = 2048;

    static final AtomicReferenceArray<long[]> sessions = new AtomicReferenceArray<>(20_000);
    static final AtomicLong answers = new AtomicLong(), loaded = new AtomicLong(), unloaded = new AtomicLong();
    static final Cleaner cleaner = Cleaner.create();

    /** Sums multiples of its argument. A negative one takes a new branch, and loads a subclass under the running loop. */
    public static class Plugin implements LongUnaryOperator {
        long term(long factor, int i) { return factor * i; }

        @Override
        public long applyAsLong(long factor) {
            Plugin terms = this;
            long sum = 0;
            for (int i = 0; i < TERMS; i++) {
                if (factor < 0 && i == TERMS / 2) terms = Doubling.create();
                sum += terms.term(factor, i);
            }
            return sum;
        }
    }

    public static class Doubling extends Plugin {
        static Plugin create() { return new Doubling(); }

        @Override
        long term(long factor, int i) { return 2 * factor * i; }
    }

    static long sumBelow(long limit) { return limit * (limit - 1) / 2; }

    static long expectedAnswer(long factor) {
        return factor * (factor < 0 ? 2 * sumBelow(TERMS) - sumBelow(TERMS / 2) : sumBelow(TERMS));
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) throw new AssertionError(otherwise);
    }

    interface Task {
        void run() throws Exception;
    }

    static void start(Thread.Builder builder, Task task) {
        builder.start(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
    }

    static void send(Socket socket, long value) throws IOException {
        socket.getOutputStream().write(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    /** Replaces an array that has had time to grow old, and checks what the collector has made of it. */
    static void renewSession(long request) {
        long[] fresh = LongStream.range(request, request + 100).toArray();
        long[] old = sessions.getAndSet(Math.floorMod(request, sessions.length()), fresh);
        check(old == null || LongStream.of(old).sum() == old[0] * old.length + sumBelow(old.length), "a session is damaged");
    }

    static void serve(Socket socket) throws Exception {
        Loader loader = new Loader().copy("Soak$Plugin", "Soak$Doubling");
        loaded.incrementAndGet();
        cleaner.register(loader, unloaded::incrementAndGet);
        var plugin = (LongUnaryOperator) loader.loadClass("Soak$Plugin").getConstructor().newInstance();
        try (socket) {
            var in = new DataInputStream(socket.getInputStream());
            for (int i = 0; i < REQUESTS_PER_CONNECTION; i++) {
                long request = in.readLong();
                renewSession(request);
                send(socket, plugin.applyAsLong(request));
            }
        }
    }

    static void converse(ServerSocket server, Random random) throws Exception {
        try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            socket.setSoTimeout(TIMEOUT_MILLIS);
            var in = new DataInputStream(socket.getInputStream());
            for (int i = 0; i < REQUESTS_PER_CONNECTION; i++) {
                long request = random.nextInt(1, 1 << 30) * (i < REQUESTS_PER_CONNECTION * 3 / 4 ? 1 : -1);
                send(socket, request);
                check(in.readLong() == expectedAnswer(request), "a wrong answer to " + request);
                answers.incrementAndGet();
                Thread.sleep(PAUSE_MILLIS);
            }
        }
    }

    static long residentKilobytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4;
    }

    /** The median of the resident memory, each sample taken after a collection. */
    static long watch(String period, long millis) throws Exception {
        long[] samples = new long[SAMPLES_PER_THIRD];
        long answersBefore = answers.get();
        for (int i = 0; i < samples.length; i++) {
            Thread.sleep(millis / samples.length);
            System.gc();
            samples[i] = residentKilobytes();
        }
        Arrays.sort(samples);
        long median = samples[samples.length / 2];
        System.out.printf("%s: %d KB resident, %d answers, %d threads and loaders, %d unloaded%n",
                period, median, answers.get(), loaded.get(), unloaded.get());
        check(answers.get() > answersBefore, "the server has stopped answering");
        return median;
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        ServerSocket server = new ServerSocket(0, CLIENTS, InetAddress.getLoopbackAddress());
        start(Thread.ofPlatform().daemon(), () -> {
            for (boolean virtual = false; ; virtual = !virtual) {
                Socket socket = server.accept();
                start(virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon(), () -> serve(socket));
            }
        });
        for (int client = 0; client < CLIENTS; client++) {
            Random random = new Random(client);
            start(Thread.ofPlatform().daemon(), () -> {
                while (true) converse(server, random);
            });
        }
        long third = Long.parseLong(args[0]) * 1000 / 3;
        watch("warming up", third);
        long warm = watch("second third", third);
        long growth = watch("last third", third) - warm;
        check(unloaded.get() > loaded.get() / 2, "most loaders were never unloaded");
        check(growth <= TOLERATED_GROWTH_KB, "memory grew by " + growth + " KB");
    }
}
