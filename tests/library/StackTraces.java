// Runs: 3
import static harness.Show.show;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stack traces and StackWalker: lines, hidden frames, depth limits and other threads. */
public class StackTraces {
    static class Custom extends RuntimeException {
        Custom() { super("custom"); }
        @Override public synchronized Throwable fillInStackTrace() { return super.fillInStackTrace(); }
    }

    static class Initializer {
        static final Throwable MADE = new Throwable();
    }

    static class Callee {
        static Class<?> caller() { return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass(); }
    }

    static int divide(int a, int b) {
        return a
                / b;
    }

    static <T> T nested(int depth, Supplier<T> bottom) {
        return depth == 0 ? bottom.get() : nested(depth - 1, bottom);
    }

    static void print(Runnable failing) {
        try {
            failing.run();
        } catch (Throwable thrown) {
            show(thrown.getClass(), thrown.getStackTrace());
        }
    }

    public static List<String> walk(StackWalker walker) {
        return walker.walk(frames -> frames.map(f -> f.getMethodName() + f.getDescriptor() + f.getLineNumber() + "@" + f.getByteCodeIndex()).toList());
    }

    public static void main(String[] args) throws Throwable {
        print(() -> divide(1, 0));
        print(() -> nested(2, () -> { throw new Custom(); }));
        print(() -> args[0].length());
        print(() -> Integer.parseInt("x"));
        print(() -> System.arraycopy(args, 0, null, 0, 0));
        print(() -> new Object().notify());
        show("initialiser", Initializer.MADE.getStackTrace());
        new RuntimeException("outer", nested(1, Custom::new)).printStackTrace(System.out);
        show("limit", nested(3000, Throwable::new).getStackTrace().length);
        show("refilled", nested(5, Custom::new).fillInStackTrace().getStackTrace());
        StackTraceElement library = Optional.empty().or(() -> Optional.of(new Throwable().getStackTrace()[1])).map(StackTraceElement.class::cast).get();
        show(library.getModuleName(), library.getClassLoaderName(), library.getFileName(), library.getMethodName(), library.isNativeMethod());

        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        Method walk = StackTraces.class.getMethod("walk", StackWalker.class);
        MethodHandle caller = MethodHandles.lookup().findStatic(Callee.class, "caller", methodType(Class.class));
        show(nested(1, () -> walk(walker)));
        show(walk.invoke(null, walker), MethodHandles.lookup().unreflect(walk).invoke(walker));
        show(((List<?>) walk.invoke(null, StackWalker.getInstance(Set.of(StackWalker.Option.SHOW_REFLECT_FRAMES, StackWalker.Option.RETAIN_CLASS_REFERENCE)))).size());
        show(Callee.caller(), caller.invoke(), Callee.class.getDeclaredMethod("caller").invoke(null), nested(0, Callee::caller));
        show("many batches", nested(700, () -> walker.walk(Stream::count)), nested(40, () -> walker.walk(frames -> frames.skip(37).findFirst())));
        show(StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO).<Object>walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList()));

        show("own", Thread.currentThread().getStackTrace());
        Semaphore release = new Semaphore(0);
        Thread other = new Thread(() -> nested(1, () -> { release.acquireUninterruptibly(); return null; }));
        show("unstarted", other.getStackTrace());
        other.start();
        while (other.getState() != Thread.State.WAITING) Thread.yield();
        show("parked", other.getStackTrace(), Thread.getAllStackTraces().get(other)[0]);
        show("with hidden frames", java.util.Arrays.stream(Thread.getAllStackTraces().get(other)).map(StackTraceElement::getMethodName).toList());
        show("always the same", IntStream.range(0, 300).mapToObj(_ -> List.of(other.getStackTrace())).distinct().count());
        release.release();
        other.join();
        show("ended", other.getStackTrace());
    }
}
