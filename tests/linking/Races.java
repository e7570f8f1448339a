// Override: -XX:GCStressInterval=4999
import static harness.Show.show;
import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_Object;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** Of two threads that link one reference, the first to finish decides for both. A loader is asked for a class once. */
public class Races {
    static final Thread MAIN = Thread.currentThread();
    static volatile CountDownLatch entered, overtaken;
    static volatile boolean winnerFails;

    /** Holds the other thread until the main one has finished, and says whether this one is to fail. */
    static boolean failsInItsTurn() {
        if (Thread.currentThread() == MAIN) return winnerFails;
        entered.countDown();
        try {
            overtaken.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return !winnerFails;
    }

    public static CallSite bootstrap(MethodHandles.Lookup lookup, String name, MethodType type) {
        if (failsInItsTurn()) throw new IllegalStateException();
        return new ConstantCallSite(MethodHandles.constant(Object.class, "linked"));
    }

    static class Moody extends ClassLoader {
        static { registerAsParallelCapable(); }

        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("Races$Wanted") && failsInItsTurn()) throw new ClassNotFoundException(name);
            return Races.class.getClassLoader().loadClass(name);
        }
    }

    public static class Wanted {}

    static String outcome(Method get) throws IllegalAccessException {
        try {
            return String.valueOf(get.invoke(null));
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getName();
        }
    }

    static void race(boolean dynamic, boolean fails) throws Exception {
        byte[] user = ClassFile.of().build(ClassDesc.of("User"), c -> c.withFlags(ClassFile.ACC_PUBLIC).withMethodBody(
                "get", MethodTypeDesc.of(CD_Object), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> (dynamic
                        ? code.invokedynamic(DynamicCallSiteDesc.of(
                                ConstantDescs.ofCallsiteBootstrap(ClassDesc.of("Races"), "bootstrap", CD_CallSite),
                                MethodTypeDesc.of(CD_Object)))
                        : code.ldc(ClassDesc.of("Races$Wanted"))).areturn()));
        Method get = new Moody().define(user).getMethod("get");
        winnerFails = fails;
        entered = new CountDownLatch(1);
        overtaken = new CountDownLatch(1);
        var loser = new FutureTask<>(() -> outcome(get));
        new Thread(loser).start();
        entered.await();
        String first = outcome(get);
        overtaken.countDown();
        show(dynamic ? "call site" : "class", first, loser.get(), outcome(get));
    }

    static void askOnce() throws Exception {
        AtomicInteger asked = new AtomicInteger();
        ClassLoader serial = new ClassLoader() {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!name.equals("Races$Wanted")) return super.loadClass(name, resolve);
                asked.incrementAndGet();
                byte[] bytes = Loader.classFile(name);
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
        var waiter = new FutureTask<Class<?>>(() -> Class.forName("Races$Wanted", false, serial));
        Thread thread = new Thread(waiter);
        Class<?> mine;
        synchronized (serial) {
            thread.start();
            while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            mine = Class.forName("Races$Wanted", false, serial);
        }
        show("one class", waiter.get() == mine, "asked", asked);
    }

    public static void main(String[] args) throws Exception {
        for (boolean dynamic : new boolean[] {true, false}) {
            race(dynamic, true);
            race(dynamic, false);
        }
        askOnce();
    }
}
