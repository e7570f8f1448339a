// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:TuningDelay=0 -XX:-BackgroundCompilation -XX:ThoroughThreshold=120
// Options: -XX:CompileThreshold=40
// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;
import static harness.Show.value;

import java.util.Arrays;

/** What tuned code leaves out or puts in line is still right when the program changes its ways. */
public class TunedBets {
    static final int WARM = 600;

    static long copied(int from, int to, int count) {
        byte[] bytes = new byte[44];
        char[] chars = new char[44];
        int[] ints = new int[44];
        long[] longs = new long[44];
        for (int i = 0; i < 44; i++) longs[i] = ints[i] = chars[i] = (char) (bytes[i] = (byte) (i * 37 + 1));
        System.arraycopy(bytes, from, bytes, to, count);
        System.arraycopy(chars, from, chars, to, count);
        System.arraycopy(ints, from, ints, to, count);
        System.arraycopy(longs, from, longs, to, count);
        return mix(mix(Arrays.hashCode(bytes), Arrays.hashCode(chars)), mix(Arrays.hashCode(ints), Arrays.hashCode(longs)));
    }

    static void shortCopies() {
        long hash = 0;
        for (int i = 0; i < WARM; i++) hash = mix(hash, copied(i & 3, i >> 2 & 3, i % 5 == 0 ? 20 : i % 11));
        for (int count = 0; count <= 36; count++) {
            for (int i = 0; i < 25; i++) hash = mix(hash, copied(i % 5, i / 5, count));
        }
        show("copies", hash);
    }

    interface Shape {
        default int corners() { return 4; }

        int area();
    }

    abstract static class Tile implements Shape {
        public int area() { return 1; }
    }

    static class Red extends Tile {}

    static class Green extends Tile {}

    static class Blue extends Tile {}

    static class Grey extends Tile {}

    static class Large extends Tile {
        public int area() { return 100; }
    }

    static class Round implements Shape {
        public int corners() { return 0; }

        public int area() { return 3; }
    }

    static int measured(Shape shape) { return shape.area() * 10 + shape.corners(); }

    static void sharedMethods() throws Exception {
        Shape[] tiles = {new Red(), new Green(), new Blue()};
        int sum = 0;
        for (int i = 0; i < WARM; i++) sum += measured(tiles[i % 3]);
        show("tiles", sum);
        for (String name : new String[] {"Grey", "Round", "Large"}) {
            show(name, measured((Shape) Class.forName("TunedBets$" + name).getDeclaredConstructor().newInstance()));
        }
    }

    static class Link {
        Link next;
        int[] cells = {7, 8};
        Shape shape = new Red();
    }

    static int walked(Link link, int index) { return link.next.cells[index] + link.next.shape.corners(); }

    static void lateNulls() {
        Link link = new Link();
        link.next = new Link();
        int sum = 0;
        for (int i = 0; i < WARM; i++) sum += walked(link, i & 1);
        show("walks", sum);
        value("no link", () -> walked(null, 0));
        value("no next", () -> walked(link.next, 0));
        value("no such cell", () -> walked(link, 2));
        link.next.shape = null;
        value("no shape", () -> walked(link, 0));
        link.next.cells = null;
        value("no cells", () -> walked(link, 0));
    }

    static class Refusal extends RuntimeException {
        static int unusual;

        Refusal(int n) {
            super("refused");
            if (n == WARM + 3) unusual = getStackTrace()[0].getLineNumber();
        }
    }

    static synchronized int divided(int n) { return 1000 / (n & 3); }

    static int refused(int n) {
        if ((n & 1) != 0) throw new Refusal(n);
        return n;
    }

    static int ignoring(int n, int[] cells) {
        int sum = 0;
        try {
            sum += divided(n);
        } catch (IllegalStateException e) {
            sum += e.hashCode();
        } catch (ArithmeticException e) {
            sum += 1;
        }
        try {
            sum += cells[n & 3];
        } catch (IndexOutOfBoundsException e) {
            sum += 2;
        }
        try {
            sum += refused(n);
        } catch (Refusal e) {
            sum += 3;
        }
        return sum;
    }

    static String seldomReading(int n) {
        try {
            try {
                refused(n);
            } catch (IllegalStateException e) {
                return "wrong";
            }
        } catch (Refusal e) {
            if (n > WARM) return e.getStackTrace()[0] + " " + e.getStackTrace()[1];
        }
        return "";
    }

    static class Traceless extends Exception {
        @Override
        public Throwable fillInStackTrace() { return this; }
    }

    static int depthOf(Throwable thrown) { return thrown.getStackTrace().length; }

    /** Nothing but the trace of this one is used, near a handler that ignores another. */
    static int depthHere() {
        try {
            return depthOf(new Throwable());
        } catch (Refusal e) {
            return -1;
        }
    }

    /** It comes before any trap has made the compiler keep every trace. */
    static void tracesThatAreRead() {
        int depths = 0;
        for (int i = 0; i < WARM; i++) depths += depthOf(new Traceless());
        for (int i = 0; i < WARM; i++) depths += depthHere();
        show("depths", depths);
    }

    static void unreadExceptions() {
        long hash = 0;
        for (int i = 0; i < WARM + 9; i++) hash = mix(hash, ignoring(i, new int[] {4, 5}));
        show("ignored", hash + " " + Refusal.unusual + " " + Thread.holdsLock(TunedBets.class));
        for (int i = 0; i < WARM; i++) seldomReading(i);
        show("read after all", seldomReading(WARM + 1));
    }

    static int boxed(int n, Object[] kept) {
        Byte tiny = (byte) n;
        Short small = (short) n;
        Character letter = (char) n;
        if (kept != null) System.arraycopy(new Object[] {tiny, small, letter}, 0, kept, 0, 3);
        return tiny + small + letter;
    }

    static void smallBoxes() {
        int sum = 0;
        for (int i = 0; i < WARM; i++) sum += boxed(i - 200, null);
        for (int n : new int[] {-129, -128, -1, 0, 127, 128, 70000}) {
            Object[] kept = new Object[3];
            sum += boxed(n, kept);
            show(n, kept[0] + " " + kept[1] + " " + (int) (Character) kept[2] + " " + (kept[0] == Byte.valueOf((byte) n)) + " "
                    + (n != (byte) n || kept[1] == Short.valueOf((short) n)) + " " + (n != (n & 127) || kept[2] == Character.valueOf((char) n)));
        }
        show("boxes", sum);
    }

    public static void main(String[] args) throws Exception {
        shortCopies();
        sharedMethods();
        lateNulls();
        tracesThatAreRead();
        unreadExceptions();
        smallBoxes();
    }
}
