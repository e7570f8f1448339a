// Options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// Override: -XX:GCStressInterval=9973
import static harness.Show.show;

import harness.Loader;
import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The frames of a parked virtual thread keep their classes, and give up assumptions that fail meanwhile. */
public class FrozenCode {
    public static class Shape {
        int sides() { return 3; }
    }

    public static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static volatile Shape shape = new Shape();
    static volatile boolean isOpen;

    public static void pause(boolean isLong) {
        if (!isLong) Thread.yield();
        while (isLong && !isOpen) LockSupport.park();
    }

    static int sidesAround(boolean isLong) {
        int before = shape.sides();
        pause(isLong);
        return before * 10 + shape.sides();
    }

    /** Once it is in `alone`, only that frame refers to its class. */
    public static class Guest implements Runnable {
        static int alone(boolean isLong) {
            pause(isLong);
            return Guest.class.getName().length();
        }

        @Override public void run() {
            for (int i = 0; i < 3000; i++) alone(false);
            System.out.println("guest " + alone(true));
        }
    }

    static void whileParked(Runnable body, Runnable meanwhile) throws InterruptedException {
        isOpen = false;
        Thread thread = Thread.startVirtualThread(body);
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        meanwhile.run();
        System.gc();
        System.gc();
        isOpen = true;
        LockSupport.unpark(thread);
        thread.join();
    }

    static Object instanceOf(String name, ClassLoader loader) {
        try {
            return Class.forName(name, true, loader).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static volatile WeakReference<Loader> guestLoader;

    static Runnable guest() {
        Loader loader = new Loader().copy("FrozenCode$Guest");
        guestLoader = new WeakReference<>(loader);
        return (Runnable) instanceOf("FrozenCode$Guest", loader);
    }

    public static class Sleeper implements Runnable {
        static final ContinuationScope SCOPE = new ContinuationScope("sleeper");
        static final StringBuilder CONSTANT = new StringBuilder("constant");

        static int step(boolean isLast) {
            Continuation.yield(SCOPE);
            return isLast ? CONSTANT.length() : 0;
        }

        @Override public void run() {
            Continuation body = new Continuation(SCOPE, () -> {
                int sum = 0;
                for (int i = 0; i <= 3000; i++) sum += step(i == 3000);
                System.out.println("revived " + sum);
            });
            for (int i = 0; i <= 3000; i++) body.run();
            new Reviver(body);
        }
    }

    /** Only this object's finalizer reaches the frames, and through them their class. */
    public static class Reviver {
        static volatile Continuation revived;
        final Continuation body;

        public Reviver(Continuation body) { this.body = body; }

        @Override @SuppressWarnings("removal") protected void finalize() { revived = body; }
    }

    static void revive() {
        ((Runnable) instanceOf("FrozenCode$Sleeper", new Loader().copy("FrozenCode$Sleeper"))).run();
        while (Reviver.revived == null) System.gc();
        System.gc();
        Reviver.revived.run();
    }

    public static void main(String[] args) throws Exception {
        whileParked(() -> {
            int sides = 0;
            for (int i = 0; i <= 3000; i++) sides = sidesAround(i == 3000);
            show("sides", sides);
        }, () -> shape = (Shape) instanceOf("FrozenCode$Square", FrozenCode.class.getClassLoader()));

        whileParked(() -> guest().run(), () -> {
            System.gc();
            show("kept", !guestLoader.refersTo(null));
        });
        // A method that waits for the compiler keeps its class.
        for (int i = 0; i < 200 && !guestLoader.refersTo(null); i++) {
            Thread.sleep(10);
            System.gc();
        }
        show("unloaded", guestLoader.refersTo(null));
        revive();
    }
}
