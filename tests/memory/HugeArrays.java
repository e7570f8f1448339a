// Options: -Xmx64m --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// Runs: 3
// Override: -XX:GCStressInterval=20000
import static harness.Show.effect;
import static harness.Show.mix;
import static harness.Show.show;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Arrays that are too large to zero, copy or fill between two safepoints. */
public class HugeArrays {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final int LENGTH = 200_003;
    static final Integer[] NUMBERS = new Integer[97];

    static long checksum(int[] array) { return Arrays.stream(array).asLongStream().reduce(0, (sum, value) -> mix(sum, value)); }

    static void zeroing() {
        int dirty = 0;
        for (int i = 0; i < 12; i++) {
            long[] longs = new long[LENGTH];
            Object[] objects = new Object[2 * LENGTH];
            for (int j = 0; j < LENGTH; j += 61) dirty += longs[j] != 0 || objects[2 * j] != null ? 1 : 0;
            if (longs[LENGTH - 1] != 0 || objects[2 * LENGTH - 1] != null || objects.getClass() != Object[].class) dirty++;
            Arrays.fill(longs, -1);
        }
        show("dirty", dirty);
    }

    static void copying() {
        int[] ints = new int[LENGTH];
        Object[] objects = new Object[LENGTH];
        Arrays.setAll(ints, i -> i);
        Arrays.setAll(objects, i -> NUMBERS[i % NUMBERS.length]);
        for (Object array : new Object[] {ints, objects}) {
            System.arraycopy(array, 0, array, 5, LENGTH - 5);
            System.arraycopy(array, 70_000, array, 1, LENGTH - 70_000);
        }
        show(checksum(ints.clone()), Arrays.hashCode(objects.clone()));
        Integer[] integers = new Integer[LENGTH];
        objects[LENGTH - 2] = "no integer";
        effect("checked copy", () -> System.arraycopy(objects, 0, integers, 0, LENGTH));
        show(Arrays.hashCode(integers));

        long base = Unsafe.ARRAY_INT_BASE_OFFSET;
        UNSAFE.copyMemory(ints, base, ints, base + 3, 700_000);
        UNSAFE.copyMemory(ints, base + 9, ints, base, 700_000);
        UNSAFE.copySwapMemory(ints, base, ints, base + 8, 700_000, 8);
        UNSAFE.setMemory(ints, base + 1, 300_000, (byte) 7);
        show(checksum(ints));
    }

    public static void main(String[] args) throws InterruptedException {
        Arrays.setAll(NUMBERS, i -> 1000 + i);
        Thread collector = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 4; i++) System.gc();
        });
        zeroing();
        copying();
        collector.join();
    }
}
