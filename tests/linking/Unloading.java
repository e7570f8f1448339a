// Override: -XX:GCStressInterval=20011
import harness.Loader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** A class lives for as long as anything can use it, and no longer. */
public class Unloading {
    public static class Plugin implements IntUnaryOperator, Runnable, Supplier<Object> {
        static final Object STATE = new int[] {7};

        public int applyAsInt(int x) { return x + ((int[]) STATE)[0]; }
        public void run() { throw new IllegalStateException(); }
        public Object get() { return STATE; }

        public static String greet() { return "hello"; }
        public static Supplier<String> lambda() { return () -> "lambda " + ((int[]) STATE)[0]; }

        /** Nothing but this frame refers to the class while it waits. */
        public static void await(CountDownLatch entered, Semaphore leave) {
            entered.countDown();
            leave.acquireUninterruptibly();
            System.out.println("the frame goes on: " + greet());
        }
    }

    public static class Waiter implements Function<Object[], Object> {
        public Object apply(Object[] arguments) {
            Plugin.await((CountDownLatch) arguments[0], (Semaphore) arguments[1]);
            return null;
        }
    }

    public static class Finalizable {
        public static volatile Object revived;

        @SuppressWarnings("removal")
        protected void finalize() { Unloading.revived = this; }
        public String toString() { return "revived with " + Plugin.greet(); }
    }

    public static class Caller implements Function<Runnable, String> {
        public String apply(Runnable failing) { return Unloading.failureOf(failing); }
    }

    public static class Absent {}

    public static class Prober implements Runnable {
        public void run() { new Absent(); }
    }

    static class Broken {
        static final int VALUE = Integer.parseInt("broken");

        static void use() {}
    }

    public interface Service { String name(); }

    static final String PLUGIN = "Unloading$Plugin";
    static WeakReference<Object> watched;
    static Object kept;
    public static volatile Object revived;

    static Class<?> load(String name) throws Exception {
        Loader loader = new Loader().copy(PLUGIN, name);
        watched = new WeakReference<>(loader);
        return loader.loadClass(name);
    }

    static Object plugin() throws Exception { return load(PLUGIN).getConstructor().newInstance(); }

    static Class<?> hidden(MethodHandles.Lookup.ClassOption... options) throws Exception {
        Class<?> klass = MethodHandles.lookup().defineHiddenClass(Loader.classFile("UnloadingAlone"), true, options).lookupClass();
        watched = new WeakReference<>(klass);
        return klass;
    }

    static boolean dies(int collections) throws Exception {
        for (int i = 0; i < collections && !watched.refersTo(null); i++) {
            System.gc();
            Thread.sleep(i);
        }
        return watched.refersTo(null);
    }

    static void keeps(String what, Callable<Object> make, Function<Object, Object> use) throws Exception {
        kept = make.call();
        System.out.println(what + " keeps its class: " + !dies(3) + ", " + use.apply(kept));
        kept = null;
        System.out.println("  and then it is unloaded: " + dies(60));
    }

    static int sum(IntUnaryOperator operator) {
        int sum = 0;
        for (int i = 0; i < 50_000; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    static Throwable thrownBy(Object runnable) {
        try {
            ((Runnable) runnable).run();
            return null;
        } catch (IllegalStateException e) {
            return e;
        }
    }

    @SuppressWarnings("unchecked")
    static Thread startWaiter(CountDownLatch entered, Semaphore leave) throws Exception {
        Object[] box = {load("Unloading$Waiter").getConstructor().newInstance()};
        Thread thread = new Thread(() -> ((Function<Object[], Object>) take(box)).apply(new Object[] {entered, leave}));
        thread.start();
        return thread;
    }

    static Object take(Object[] box) {
        Object value = box[0];
        box[0] = null;
        return value;
    }

    static Object initiator() throws Exception {
        ClassLoader[] delegate = {load(PLUGIN).getClassLoader()};
        ClassLoader child = new ClassLoader(null) {
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return ((ClassLoader) take(delegate)).loadClass(name);
            }
        };
        Class.forName(PLUGIN, true, child);
        return child;
    }

    static Object call(Callable<Object> action) {
        try {
            return action.call();
        } catch (Exception e) {
            return e;
        }
    }

    public static String failureOf(Runnable failing) {
        try {
            failing.run();
            return "none";
        } catch (LinkageError e) {
            return e + " because of " + e.getCause();
        }
    }

    static Runnable prober() throws Exception {
        Loader loader = new Loader() {
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.endsWith("Absent")) throw new ClassNotFoundException(name);
                return super.loadClass(name, resolve);
            }
        };
        return (Runnable) loader.copy("Unloading$Prober").loadClass("Unloading$Prober").getConstructor().newInstance();
    }

    @SuppressWarnings("unchecked")
    static String failureInPlugin(Runnable failing) throws Exception {
        return ((Function<Runnable, String>) load("Unloading$Caller").getConstructor().newInstance()).apply(failing);
    }

    static void remembers(Runnable failing) throws Exception {
        System.out.println(failureInPlugin(failing));
        System.out.println("  does not keep the class that met it: " + dies(60));
        System.out.println("  and is remembered: " + failureOf(failing));
    }

    public static void main(String[] args) throws Exception {
        keeps("an instance", Unloading::plugin, o -> ((IntUnaryOperator) o).applyAsInt(1));
        keeps("an empty array", () -> Array.newInstance(load(PLUGIN), 0, 0), o -> o.getClass().getName());
        keeps("a mirror", () -> load(PLUGIN), o -> o);
        keeps("a lambda", () -> load(PLUGIN).getMethod("lambda").invoke(null), o -> ((Supplier<?>) o).get());
        keeps("a stack trace", () -> thrownBy(plugin()), o -> ((Throwable) o).getStackTrace()[0].getMethodName());
        keeps("a loader that initiated it", Unloading::initiator,
              o -> call(() -> Class.forName(PLUGIN, true, (ClassLoader) o)));
        keeps("a method handle",
              () -> MethodHandles.lookup().findStatic(load(PLUGIN), "greet", MethodType.methodType(String.class)),
              o -> ((MethodHandle) o).type());
        keeps("a proxy", () -> {
            Class<?> service = load("Unloading$Service");
            return Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, (p, m, a) -> "proxy");
        }, Object::toString);
        keeps("a hidden class's instance", () -> hidden().getDeclaredConstructor().newInstance(), Object::toString);
        keeps("a hidden class's array", () -> Array.newInstance(hidden(), 1), Array::getLength);

        hidden(MethodHandles.Lookup.ClassOption.STRONG);
        System.out.println("a strong hidden class stays: " + !dies(3));

        kept = ((Supplier<?>) plugin()).get();
        System.out.println("a static's value does not keep its class: " + dies(60));

        for (int i = 0; i < 4; i++) {
            System.out.println("code that inlined it gives " + sum((IntUnaryOperator) plugin()) + ", and lets go: " + dies(60));
        }

        remembers(prober());
        remembers(() -> Broken.use());

        CountDownLatch entered = new CountDownLatch(1);
        Semaphore leave = new Semaphore(0);
        Thread waiter = startWaiter(entered, leave);
        entered.await();
        System.out.println("a frame keeps its class: " + !dies(3));
        leave.release();
        waiter.join();
        System.out.println("  and then it is unloaded: " + dies(60));

        load("Unloading$Finalizable").getConstructor().newInstance();
        while (revived == null) {
            System.gc();
            Thread.sleep(1);
        }
        System.gc();
        System.out.println(revived);
        Reference.reachabilityFence(kept);
    }
}

class UnloadingAlone {
    public String toString() { return "alone"; }
}
