import com.sun.jna.*;
import com.sun.jna.ptr.LongByReference;
import java.util.*;

public class Main {
    public interface Comparison extends Callback {
        int compare(Pointer first, Pointer second);
    }

    public interface Body extends Callback {
        Pointer run(Pointer argument);
    }

    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public long quotient, remainder;
    }

    public interface C extends Library {
        void qsort(int[] numbers, long count, long size, Comparison comparison);
        Division ldiv(long dividend, long divisor);
        int snprintf(byte[] text, long size, String format, Object... arguments);
        int chdir(String path) throws LastErrorException;
        int pthread_create(LongByReference thread, Pointer attributes, Body body, Pointer argument);
        int pthread_join(long thread, Pointer result);
    }

    static class Direct {
        static { Native.register("m"); }

        static native double hypot(double x, double y);
    }

    public static void main(String[] args) {
        C c = Native.load("c", C.class);
        int[] numbers = new Random(1).ints(5000).toArray(), sorted = numbers.clone();
        c.qsort(numbers, numbers.length, 4, (first, second) -> Integer.compare(first.getInt(0), second.getInt(0)));
        Arrays.sort(sorted);
        System.out.println("sorted " + Arrays.equals(numbers, sorted));

        Division division = c.ldiv(1L << 40, 1000);
        byte[] text = new byte[64];
        c.snprintf(text, text.length, "%ld %s %.1f", division.quotient, "and", (double) division.remainder);
        System.out.println(Native.toString(text));
        try {
            c.chdir("missing");
        } catch (LastErrorException failure) {
            System.out.println("errno " + failure.getErrorCode());
        }

        double sum = 0;
        for (int i = 0; i < 200_000; i++) sum += Direct.hypot(3 * i, 4 * i);
        System.out.println(sum);

        Set<Thread> callers = new HashSet<>();
        Body body = _ -> {
            callers.add(Thread.currentThread());
            System.gc();
            return null;
        };
        for (int i = 0; i < 20; i++) {
            LongByReference thread = new LongByReference();
            c.pthread_create(thread, null, body, null);
            c.pthread_join(thread.getValue(), null);
        }
        java.lang.ref.Reference.reachabilityFence(body);
        System.out.println(callers.size() + " threads, alive: " + callers.stream().filter(Thread::isAlive).count());
    }
}
