// Options: -Xmx64m -XX:+ExplicitGCInvokesConcurrent -XX:G1PeriodicGCInterval=200
// Override: -XX:GCStressInterval=20000
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;

/** Concurrent collections find the objects that died old, on request and in a program that is quiet. */
public class ConcurrentRequests {
    static volatile Object held;

    static void outlive(boolean[] failed) {
        for (int i = 0; i < 3; i++) {
            Object[] holder = {new Object()};
            var weak = new WeakReference<>(holder[0]);
            System.gc();
            failed[0] |= !weak.refersTo(holder[0]);
            holder[0] = null;
            System.gc();
            failed[0] |= !weak.refersTo(null);
        }
    }

    public static void main(String[] args) throws Exception {
        boolean[] failed = {false};
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < 3; i++) threads.add(Thread.ofPlatform().start(() -> outlive(failed)));
        for (Thread thread : threads) thread.join();
        System.out.println("a request came back too soon: " + failed[0]);

        var queue = new ReferenceQueue<>();
        var phantom = new PhantomReference<>(held = new Object(), queue);
        System.gc();
        held = null;
        System.out.println("found while quiet: " + (queue.remove(20_000) == phantom));
    }
}
