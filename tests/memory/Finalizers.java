import static harness.Show.effect;
import static harness.Show.show;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ArrayBlockingQueue;

/** A finaliser runs once, after weak references are cleared and before phantom ones, and may revive its object. */
public class Finalizers {
    static final ArrayBlockingQueue<Mortal> REVIVED = new ArrayBlockingQueue<>(10);

    static class Mortal implements Cloneable {
        final int[] belongings = {1, 2, 3};

        @Override protected void finalize() {
            REVIVED.add(this);
            throw new IllegalStateException("is ignored");
        }

        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class Heir extends Mortal {}

    static class Stillborn extends Mortal {
        Stillborn() { throw new IllegalArgumentException(); }
    }

    static void collectOne() throws InterruptedException {
        System.gc();
        Mortal mortal = REVIVED.take();
        show("finalised", mortal.getClass(), mortal.belongings);
    }

    static Mortal held;

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        held = new Mortal();
        WeakReference<Object> weak = new WeakReference<>(held), weakToPart = new WeakReference<>(held.belongings);
        PhantomReference<Object> phantom = new PhantomReference<>(held, queue);
        held = null;
        System.gc();
        held = REVIVED.take();
        System.gc();
        show("revived", held.belongings, weak.get(), weakToPart.get(), phantom.refersTo(held));
        held = null;
        do System.gc(); while (queue.remove(10) == null);
        show("dead, and not finalised again", phantom.refersTo(null), REVIVED.size());

        new Heir();
        collectOne();
        effect("constructor", Stillborn::new);
        collectOne();
        held = new Heir();
        held.copy();
        collectOne();
    }
}
