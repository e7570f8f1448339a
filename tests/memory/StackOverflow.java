import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Deep recursion by every route throws an error that can be caught, and leaves no lock held. */
public class StackOverflow {
    static final Object LOCK = new Object();
    static int entered, left;

    static int plain(int n) { return plain(n + 1) + 1; }

    static long wide(long a, long b, long c, long d, double e, double f, Object g, Object h) {
        return wide(b, c, d, a + 1, f, e, h, g) + a + b + c + d + (long) (e + f) + g.hashCode();
    }

    static synchronized void locked() {
        synchronized (LOCK) {
            locked();
        }
    }

    static void withFinally() {
        entered++;
        try {
            withFinally();
        } finally {
            left++;
        }
    }

    /** Catches at the very bottom, where the handler itself has no stack to spare. */
    static int catchAndCall() {
        try {
            return catchAndCall();
        } catch (StackOverflowError e) {
            return bounded(20);
        }
    }

    static int bounded(int depth) { return depth == 0 ? 0 : 1 + bounded(depth - 1); }

    static class First {}
    static class Second extends First {}
    static class Third extends Second {}
    static class Fourth extends Third {}

    /** The first use of a class without an initialiser may overflow, and must not spoil the class. */
    static Object atTheBottom(boolean throwing) {
        try {
            return atTheBottom(throwing);
        } catch (StackOverflowError e) {
            try {
                return throwing ? (new Object[0])[0] : new Fourth();
            } catch (ArrayIndexOutOfBoundsException expected) {
                return expected;
            }
        }
    }

    static class Endless {
        final Endless next = new Endless();
    }

    static void reflective(Method self) throws Throwable {
        try {
            self.invoke(null, self);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void viaHandle(MethodHandle self) throws Throwable { self.invokeExact(self); }

    /** Each level passes through the VM's own code and the JDK's native code. */
    static class Recursive extends ClassLoader {
        @Override public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, new Recursive()); }
    }

    static void overflows() {
        value("plain", () -> plain(0));
        value("wide", () -> wide(1, 2, 3, 4, 5, 6, "g", "h"));
        effect("locked", StackOverflow::locked);
        effect("finally", StackOverflow::withFinally);
        show(Thread.holdsLock(LOCK), Thread.holdsLock(StackOverflow.class), entered == left);
        value("catch at the bottom", StackOverflow::catchAndCall);
        value("constructor", Endless::new);
        effect("reflection", () -> reflective(StackOverflow.class.getDeclaredMethod("reflective", Method.class)));
        effect("handle", () -> viaHandle(MethodHandles.lookup().findStatic(StackOverflow.class, "viaHandle", methodType(void.class, MethodHandle.class))));
        value("through the VM", () -> new Recursive().loadClass("Missing"));
    }

    public static void main(String[] args) throws Exception {
        try {
            plain(0);
        } catch (StackOverflowError e) {
            show(e.getMessage(), e.getStackTrace().length, e.getStackTrace()[5]);
        }
        show("linked", Fourth.class.getDeclaredMethods().length);
        show("first uses", atTheBottom(false).getClass(), atTheBottom(true).getClass());
        show("the default stack is deep enough", bounded(8_000));
        // A class whose initialiser overflows stays broken, so the ones that reflection needs run now.
        effect("rehearsal", () -> StackOverflow.class.getDeclaredMethod("reflective", Method.class).invoke(null, (Method) null));
        overflows();
        Thread.ofPlatform().stackSize(256 << 10).start(StackOverflow::overflows).join();
        Thread.ofPlatform().stackSize(200 << 20).start(() -> show("a large stack", bounded(500_000))).join();
    }
}
