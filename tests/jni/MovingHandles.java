// Options: --enable-native-access=ALL-UNNAMED -Xmx64m
// Override: -XX:GCStressInterval=20000
import static harness.Collecting.ITEMS;
import static harness.Collecting.amidGarbage;

import harness.Collecting;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Map;

/** Global and weak references, and fields read from native code, while the collector moves their objects. */
public class MovingHandles {
    static native long make(Object object, boolean weak);
    /** Deletes the reference. */
    static native int[] take(long reference, boolean weak);
    static native boolean isSame(long reference, Object object);
    static native int[] referentOf(Reference<int[]> reference);
    static native int incrementPinned(int[] array);

    static int[] item(int number) { return amidGarbage(new int[] {number}); }

    /** The object goes back and forth between a reference of this kind and the heap. */
    static Collecting.Check handOver(boolean weak) {
        long[] references = new long[ITEMS];
        int[][] held = new int[ITEMS][];
        return i -> {
            if (references[i] == 0) {
                if (held[i] == null) held[i] = item(i);
                references[i] = make(held[i], weak);
                boolean whole = held[i][0] == i;
                held[i] = null;
                return whole;
            }
            held[i] = take(references[i], weak);
            references[i] = 0;
            return weak || held[i] != null;
        };
    }

    static Collecting.Check comparison(boolean weak) {
        long[] references = new long[ITEMS];
        int[][] held = new int[ITEMS][];
        return i -> {
            if (references[i] == 0) {
                references[i] = make(held[i] = item(i), weak);
                return true;
            }
            boolean same = isSame(references[i], held[i]) & take(references[i], weak) == held[i];
            references[i] = 0;
            return same;
        };
    }

    static Collecting.Check revival() {
        Reference<?>[] references = new Reference<?>[ITEMS];
        int[][] held = new int[ITEMS][];
        for (int i = 0; i < ITEMS; i++) references[i] = new WeakReference<>(item(i));
        return i -> {
            @SuppressWarnings("unchecked")
            Reference<int[]> reference = (Reference<int[]>) references[i];
            int[] item = held[i];
            held[i] = item == null ? referentOf(reference) : null;
            return item == null || item[0] == i && reference.refersTo(item);
        };
    }

    static Collecting.Check pinning() {
        int[][] arrays = new int[ITEMS][];
        for (int i = 0; i < ITEMS; i++) arrays[i] = item(i);
        return i -> arrays[i][0] + 1 == incrementPinned(arrays[i]) && ++arrays[i][0] + 1 == incrementPinned(arrays[i]);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jnitest");
        // After so many, a call returns without a fence, and a collection must still notice that it has.
        for (int i = 0; i < 250_000; i++) isSame(0, null);
        Collecting.run(() -> Map.of(
                "only global", handOver(false),
                "only weak", handOver(true),
                "same global", comparison(false),
                "same weak", comparison(true),
                "referent", revival(),
                "critical section", pinning()));
    }
}
