// Options: -Xmx24m
// Override: -XX:GCStressInterval=49999
import static harness.Show.show;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/** Objects that compiled code never allocated are there when the interpreter takes over, whatever makes it do so. */
public class VirtualObjects {
    static final int WARM = 20_000;

    record Point(double x, long y, String name) {
        Point moved() { return new Point(x + 0.5, y + 3, name); }
    }

    static class Ring {
        Ring next = this;
        char mark;
    }

    static class Base {
        Object answer(int i) { return "base"; }
    }

    static class Late extends Base {
        @Override Object answer(int i) { return "late"; }
    }

    static Base base = new Base();
    static Object kept;
    static Object[] ballast;

    static String carried(int steps, int stop) {
        Point point = new Point(0, 0, "p"), before = new Point(1, 1, "q");
        for (int i = 0; i < steps; i++) {
            before = point;
            point = point.moved();
            if (i == stop) return before + " " + point;
        }
        return point.y - before.y == 3 ? "end" : "wrong";
    }

    static boolean cyclic(int mark, boolean escapes) {
        Ring a = new Ring(), b = new Ring();
        a.next = b;
        b.next = a;
        b.mark = (char) mark;
        if (escapes) kept = a;
        return a.next.next == a && a.next.mark == (char) mark;
    }

    static String locked(Object shared, int divisor) {
        Object outer = new Object(), inner = new Object();
        synchronized (outer) {
            synchronized (shared) {
                synchronized (outer) {
                    synchronized (inner) {
                        if (divisor > 1) return Thread.holdsLock(outer) + " " + Thread.holdsLock(shared) + " " + Thread.holdsLock(inner);
                        return 1 / divisor == 1 ? "quiet" : "wrong";
                    }
                }
            }
        }
    }

    static Object upheaval(boolean now) {
        if (now) base = late();
        if (now) System.gc();
        return new StringBuilder("result");
    }

    static Base late() {
        try {
            return (Base) Class.forName("VirtualObjects$Late").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object invalidated(String name, boolean now) {
        Point point = new Point(2.5, -1L << 40, name);
        Object result = upheaval(now);
        return base.answer(0) == "base" ? point.name : point + " " + result;
    }

    /** Small numbers have one box each, and the others one for each boxing. */
    static String boxed(int i, boolean looks) {
        Integer small = i, same = small;
        Long wide = (long) i;
        Object[] holder = {wide};
        if (looks) return small + " " + (small == same) + (small == Integer.valueOf(i)) + " " + wide + " " + (holder[0] == wide) + (wide == Long.valueOf(i));
        return small + wide == 2L * i ? "quiet" : "wrong";
    }

    static boolean isEnqueued(boolean collects) throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        var reference = new WeakReference<>(new Object(), queue);
        if (collects) System.gc();
        return collects && queue.remove() == reference;
    }

    /** The handler must run although the heap is full, and `ring` was not needed yet. */
    static int exhausted(int count) {
        Ring ring = new Ring();
        try {
            for (int i = 0; i < count; i++) ballast = new Object[] {ballast, new long[i < 10 ? 0 : 999]};
        } catch (OutOfMemoryError e) {
            ring.mark = 'x';
        }
        ballast = null;
        kept = ring;
        return ring.mark;
    }

    public static void main(String[] args) throws Exception {
        Object shared = new Object();
        for (int i = 0; i < WARM; i++) {
            carried(4, -1);
            cyclic(i, false);
            locked(shared, 1);
            invalidated("warm", false);
            isEnqueued(false);
            exhausted(2);
            boxed(i % 400 - 200, false);
        }
        show(carried(9, 0), carried(9, 5), carried(9, -1));
        show(cyclic(-2, true), kept instanceof Ring ring && ring.next.next == ring ? (int) ring.next.mark : "broken");
        show(locked(shared, 2), Thread.holdsLock(shared));
        harness.Show.effect("throws under locks", () -> locked(shared, 0));
        show(Thread.holdsLock(shared), invalidated("cold".repeat(2), true));
        for (int i : new int[] {127, -129, -128, 128, 0}) show(boxed(i, true));
        show(isEnqueued(true), exhausted(Integer.MAX_VALUE));
    }
}
