import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.internal.misc.Unsafe;

/** Fills the first gigabytes of the heap with arrays that it hardly touches, and then lives above them. */
public class SparseHeap {
    record Node(int value, String name, Node next) {}

    static final Unsafe U = Unsafe.getUnsafe();
    static final int GIGABYTE_OF_LONGS = 1 << 27;

    static long gigabyteOf(Object object) {
        return U.getLong(new Object[] {object}, Unsafe.ARRAY_OBJECT_BASE_OFFSET) * 8 >> 30;
    }

    static void require(boolean condition, String claim) {
        if (!condition) throw new AssertionError(claim);
    }

    static Node chain(int first, int length) {
        Node chain = null;
        for (int i = first + length - 1; i >= first; i--) chain = new Node(i, "n" + i, chain);
        return chain;
    }

    static void check(Node chain, int first, int length) {
        for (int i = first; i < first + length; i++, chain = chain.next()) {
            require(chain.value() == i && chain.name().equals("n" + i), "a node is intact");
        }
        require(chain == null, "a chain ends");
    }

    public static void main(String[] arguments) {
        int gigabytes = Integer.parseInt(arguments[0]);
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println("UseCompressedOops " + diagnostics.getVMOption("UseCompressedOops").getValue());
        System.out.println("scale " + Unsafe.ARRAY_OBJECT_INDEX_SCALE);
        System.out.println("maximum " + Math.round(Runtime.getRuntime().maxMemory() / (double) (1 << 30)));
        if (gigabytes == 0) return;

        List<long[]> ballast = new ArrayList<>();
        for (int i = 0; i < gigabytes; i++) {
            long[] array = new long[GIGABYTE_OF_LONGS - 2];
            array[array.length - 1] = i;
            ballast.add(array);
        }
        // It is too large to be copied, so it stays up there, and refers to objects that come and go.
        Node[] table = new Node[1 << 18];
        Map<Integer, Node> chains = new HashMap<>();
        var weak = new WeakReference<>(ballast.getLast());
        long highest = 0;
        for (int round = 0; round < 400; round++) {
            Node chain = chain(round, 5000);
            table[round * 499] = chain;
            if (round >= 100) table[(round - 100) * 499] = null;
            chains.put(round % 100, chain);
            highest = Math.max(highest, gigabyteOf(chain));
            if (round % 150 == 149) System.gc();
        }
        System.gc();
        for (int round = 300; round < 400; round++) {
            require(table[round * 499] == chains.get(round % 100), "both refer to one chain");
            check(table[round * 499], round, 5000);
        }
        for (int i = 0; i < gigabytes; i++) require(ballast.get(i)[GIGABYTE_OF_LONGS - 3] == i, "an array is intact");
        require(weak.get() == ballast.getLast(), "a weak reference is kept");
        require(highest >= gigabytes, "small objects were made above the ballast");
        require(gigabyteOf(table) >= gigabytes, "the table is above the ballast");
        System.out.println("intact");
    }
}
