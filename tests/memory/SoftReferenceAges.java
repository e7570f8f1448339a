// Options: -Xmx64m -XX:SoftRefLRUPolicyMSPerMB=1
import java.lang.ref.SoftReference;

/** A soft reference that goes unused is cleared though memory is plentiful, and one that is read stays. */
public class SoftReferenceAges {
    public static void main(String[] args) throws Exception {
        var unused = new SoftReference<>(new byte[1000]);
        for (int i = 0; i < 20 && !unused.refersTo(null); i++) {
            Thread.sleep(100);
            System.gc();
        }
        System.out.println("unused is cleared: " + unused.refersTo(null));

        var used = new SoftReference<>(new byte[1000]);
        for (int i = 0; i < 3; i++) {
            byte[] held = used.get();
            Thread.sleep(100);
            System.gc();
            // Held through the wait, so that no other collection finds it unused meanwhile.
            used.get();
            java.lang.ref.Reference.reachabilityFence(held);
        }
        System.gc();
        System.out.println("used is cleared: " + used.refersTo(null));
    }
}
