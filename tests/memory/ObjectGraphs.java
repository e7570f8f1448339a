import static harness.Show.mix;
import static harness.Show.show;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Random;
import java.util.concurrent.Executors;

// Options: -Xmx64m -Xmn4m
// Override: -XX:GCStressInterval=20000
/** Graphs keep their shape, contents and hash codes while old objects are made to point at young ones. */
public class ObjectGraphs {
    static final class Node implements Cloneable {
        static final VarHandle RIGHT;

        static {
            try {
                RIGHT = MethodHandles.lookup().findVarHandle(Node.class, "right", Node.class);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        final long id;
        final byte[] payload;
        int hash = hashCode();
        Node left, right;

        Node(long id) {
            this.id = id;
            payload = new byte[(int) (id % 200) + 1];
            payload[payload.length - 1] = (byte) id;
        }

        Node copy() throws CloneNotSupportedException {
            Node copy = (Node) clone();
            copy.hash = copy.hashCode();
            return copy;
        }

        long check() {
            if (hash != hashCode() || payload[payload.length - 1] != (byte) id) throw new AssertionError(id);
            return id;
        }
    }

    static Node root = new Node(0);

    /** Stores young nodes by every kind of write that needs a barrier. */
    static long churn(long seed, int width) throws Exception {
        Random random = new Random(seed);
        Node[] table = new Node[width];
        for (int i = 0; i < width; i++) table[i] = new Node(i);
        for (int step = 0; step < 60_000; step++) {
            int at = random.nextInt(width - 4);
            Node fresh = new Node(step);
            switch (step % 7) {
                case 0 -> table[at] = fresh;
                case 1 -> table[at].left = fresh;
                case 2 -> Node.RIGHT.compareAndSet(table[at], table[at].right, fresh);
                case 3 -> Node.RIGHT.getAndSet(table[at], fresh);
                case 4 -> System.arraycopy(new Object[] {fresh, table[at], fresh.copy()}, 0, table, at, 3);
                case 5 -> table[at + 1] = table[at].copy();
                default -> root = fresh;
            }
            if (step % 9_000 == 0) table = table.clone();
            if (step == 30_000) System.gc();
        }
        root.check();
        long checksum = 0;
        for (Node node : table) {
            checksum = mix(checksum, node.check());
            if (node.left != null) checksum = mix(checksum, node.left.check());
            if (node.right != null) checksum = mix(checksum, node.right.check());
        }
        return checksum;
    }

    record Link(int value, Link next) {}

    public static void main(String[] args) throws Exception {
        try (var pool = Executors.newFixedThreadPool(2)) {
            var narrow = pool.submit(() -> churn(1, 100));
            var wide = pool.submit(() -> churn(2, 20_000));
            show(narrow.get(), wide.get());
        }

        Link list = null; // Too long to trace by recursion.
        for (int i = 0; i < 200_000; i++) list = new Link(i, list);
        Object[] huge = new Object[1_500_000]; // Larger than the young generation.
        for (int i = 0; i < huge.length; i += 499) huge[i] = new int[] {i};
        long sum = 0;
        for (int i = 0; i < 20; i++) sum += (new long[400_000])[399_999];
        System.gc();
        for (; list != null; list = list.next()) sum += list.value();
        for (int i = 0; i < huge.length; i += 499) sum += ((int[]) huge[i])[0];
        show(sum);
    }
}
