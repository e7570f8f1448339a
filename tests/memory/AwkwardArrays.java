// Options: -Xmx128m -XX:+UseSerialGC
// Override: -XX:GCStressInterval=20000
import static harness.Show.show;

import java.util.ArrayList;
import java.util.List;

/** Arrays of just over half a region, or a whole one, fill as much of the heap as others do. */
public class AwkwardArrays {
    static boolean isIntact(byte[] array, int number) {
        return array[0] == (byte) number && array[array.length - 1] == (byte) ~number;
    }

    static void hold(int size, int megabytes) {
        List<byte[]> kept = new ArrayList<>();
        int dirty = 0;
        while ((long) kept.size() * size < megabytes << 20) {
            byte[] array = new byte[size];
            if (array[0] != 0 || array[size - 1] != 0) dirty++;
            array[0] = (byte) kept.size();
            array[size - 1] = (byte) ~kept.size();
            kept.add(array);
        }
        System.gc();
        int intact = 0;
        for (int i = 0; i < kept.size(); i++) intact += isIntact(kept.get(i), i) ? 1 : 0;
        show(size, intact, dirty);
    }

    public static void main(String[] args) {
        for (int size : new int[] {512 << 10, 1 << 20, 350 << 10, 512 << 10}) hold(size, 90);
    }
}
