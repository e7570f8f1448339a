import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What host.cc calls, and a program for the scripts beside it. */
@SuppressWarnings("restricted")
public class Guest {
    static final FunctionDescriptor PREDICATE = FunctionDescriptor.of(ValueLayout.JAVA_BOOLEAN);
    static volatile double least = Double.MIN_VALUE, one = 1, zero;
    static final boolean WAS_EXACT_AT_FIRST = isExact();
    static Object[] kept;

    static native void flushToZero();

    /** Subnormal numbers, rounding to the nearest, and no trap on either floating-point unit. */
    static boolean isExact() {
        return Double.doubleToRawLongBits(least + least) == 2 && one + one / 0x1p60 == 1
                && Double.isNaN(one % zero) && Double.isInfinite(one / zero);
    }

    static boolean isExactEverywhere() throws InterruptedException {
        boolean[] inThread = {false};
        Thread thread = new Thread(() -> inThread[0] = isExact());
        thread.start();
        thread.join();
        return WAS_EXACT_AT_FIRST && isExact() && inThread[0];
    }

    static long stubIn(Arena arena) throws ReflectiveOperationException {
        var target = MethodHandles.lookup().findStatic(Guest.class, "isExact", MethodType.methodType(boolean.class));
        return Linker.nativeLinker().upcallStub(target, PREDICATE, arena).address();
    }

    static long stub() throws ReflectiveOperationException {
        return stubIn(Arena.global());
    }

    static int read(ByteBuffer buffer) {
        return buffer.get(0);
    }

    static int dive(int depth) {
        return depth == 3_000_000 ? 0 : 1 + dive(depth + 1);
    }

    static boolean overflows() {
        try {
            return dive(0) < 0;
        } catch (StackOverflowError e) {
            return true;
        }
    }

    static int processors() {
        return Runtime.getRuntime().availableProcessors();
    }

    static int sum(int n) {
        return n == 0 ? 0 : n + sum(n - 1);
    }

    static int product(int n) {
        return n == 0 ? 1 : n * product(n - 1);
    }

    static int bits(int n) {
        return n == 0 ? 0 : n % 2 + bits(n / 2);
    }

    static boolean seesAllThreads() {
        return Thread.getAllStackTraces().containsKey(Thread.currentThread());
    }

    static void rename() throws Exception {
        Thread.currentThread().setName("worker");
        System.out.println(Files.readString(Path.of("/proc/self/comm")));
    }

    static void describe() {
        System.out.println(System.getProperty("java.vm.name") + " in " + System.getProperty("java.home"));
    }

    static void fillHeap() {
        for (int size = 4096; size > 0; size /= 8) {
            try {
                while (true) {
                    Object[] next = new Object[size];
                    next[0] = kept;
                    kept = next;
                }
            } catch (OutOfMemoryError e) {
                continue;
            }
        }
    }

    /** Prints a line when it is ready, and ends with its input. */
    static void serve(boolean withFullHeap) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        FileInputStream in = new FileInputStream(FileDescriptor.in);
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        for (int round = 0; round < 2; round++) {  // The first links what the second needs.
            if (round == 1 && withFullHeap) fillHeap();
            out.write(round == 0 ? '.' : '\n');
            in.read();
        }
        kept = null;
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "serve" -> serve(arguments.length > 1);
            case "describe" -> describe();
            case "name" -> System.out.println(Files.readString(Path.of("/proc/self/comm")).trim() + " is "
                    + ProcessHandle.current().info().command().orElseThrow());
            case "open" -> {
                List<FileInputStream> open = new ArrayList<>();
                while (open.size() < 300) open.add(new FileInputStream("/dev/null"));
            }
            case "load" -> {
                System.load(arguments[1]);
                if (arguments.length > 2) flushToZero();
                System.out.println("exact " + isExactEverywhere());
            }
            case "stubs" -> {
                Set<Long> addresses = new HashSet<>();
                for (int i = 0; i < 1000; i++) {
                    try (Arena arena = Arena.ofConfined()) {
                        addresses.add(stubIn(arena));
                    }
                }
                List<String> mappings = Files.readAllLines(Path.of("/proc/self/maps"));
                System.out.println(addresses.size() + " addresses, executable " + addresses.stream()
                        .filter(address -> mappings.stream().anyMatch(line -> line.matches("(?s)"
                                + Long.toHexString(address) + "-\\w+ r-x.*"))).count());
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }
}
