// Options: --enable-native-access=ALL-UNNAMED -Xmx64m
import static harness.Show.*;

/** The three kinds of reference, monitors that outlive a call, and threads that native code attaches. */
public class ReferencesAndThreads {
    static native void kinds(Object argument);
    static native void frames();
    static native boolean keepMany(int count);
    static native int churn(int count, int bytesEach);
    static native int enter(Object object);
    static native int exit(Object object);
    static native boolean isVirtual(Object object);
    static native void runAttached(boolean daemon, ThreadGroup group, Runnable task);
    static native int detachWithJavaFrames();

    static boolean isFree(Object lock) throws InterruptedException {
        Thread other = new Thread(() -> {
            synchronized (lock) {}
        });
        other.start();
        other.join();
        return !Thread.holdsLock(lock);
    }

    static void monitors() throws InterruptedException {
        Object first = new Object();
        Object second = new Object();
        synchronized (first) {
            show(enter(second), enter(first), enter(second));
        }
        show(Thread.holdsLock(first), Thread.holdsLock(second));
        synchronized (second) {
            show(exit(second), exit(first), exit(second), Thread.holdsLock(second));
        }
        show(isFree(first), isFree(second));
        effect("not held", () -> exit(first));
        effect("null", () -> enter(null));
        runAttached(false, null, () -> enter(first));
        show("released by detaching", isFree(first));
    }

    static void attached(boolean daemon, ThreadGroup group) {
        Thread[] seen = new Thread[1];
        runAttached(daemon, group, () -> {
            Thread self = seen[0] = Thread.currentThread();
            show(self.getName(), self.isDaemon(), self.getThreadGroup().getName(), self.getState(), self.isAlive());
            self.setUncaughtExceptionHandler((thread, thrown) -> show("uncaught", thrown));
            throw new IllegalStateException("left pending");
        });
        show(seen[0].getState(), seen[0].isAlive());
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("jnitest");
        kinds(new Object());
        frames();
        show(keepMany(3000), churn(300, 1 << 20));
        monitors();
        show(isVirtual(Thread.currentThread()), isVirtual(Thread.ofVirtual().unstarted(() -> {})), isVirtual(null));
        attached(false, null);
        attached(true, new ThreadGroup("natives"));
        show(detachWithJavaFrames());
    }
}
