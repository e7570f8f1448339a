import static harness.Show.show;
import static harness.Show.value;

import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

// Options: -Xmx32m
// Override: -XX:GCStressInterval=20000
/** A full heap throws an error that can be caught, after soft references are cleared, and the VM recovers. */
public class OutOfMemory {
    record Link(Link next, long[] payload) {}

    static Link chain;
    static OutOfMemoryError first;

    static String fill(int payloadLength) {
        try {
            while (true) chain = new Link(chain, new long[payloadLength]);
        } catch (OutOfMemoryError e) {
            chain = null;
            if (first == null) first = e;
            return e.getMessage();
        }
    }

    public static void main(String[] args) throws Exception {
        SoftReference<byte[]> soft = new SoftReference<>(new byte[1 << 20]);
        for (int payloadLength : new int[] {100, 5_000, 300_000, 100}) show(payloadLength, fill(payloadLength));
        show("where", first.getStackTrace(), first.getCause());
        show("soft", soft.get() == null);

        value("larger than the heap", () -> new byte[64 << 20].length);
        value("largest long array", () -> new long[Integer.MAX_VALUE].length);
        value("largest reference array", () -> new Object[Integer.MAX_VALUE - 8].length);
        value("many dimensions", () -> new int[1 << 10][1 << 10][1 << 10].length);
        value("reflection", () -> Array.newInstance(double.class, 1 << 30));
        byte[] half = new byte[18 << 20];
        value("clone", () -> half.clone().length);
        half[0] = 1;
        Thread.ofPlatform().start(() -> show("another thread", fill(1_000))).join();

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 500; i++) cache.add(new SoftReference<>(new byte[200_000]));
        Runtime runtime = Runtime.getRuntime();
        show("a soft cache never fills the heap", cache.size(), runtime.maxMemory() <= 32 << 20, runtime.freeMemory() <= runtime.totalMemory());
    }
}
