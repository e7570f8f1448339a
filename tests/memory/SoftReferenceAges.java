// Options: -Xmx64m -XX:SoftRefLRUPolicyMSPerMB=1
import java.lang.ref.SoftReference;

/** A soft reference that goes unused is cleared though memory is plentiful. */
public class SoftReferenceAges {
    public static void main(String[] args) throws Exception {
        var unused = new SoftReference<>(new byte[1000]);
        for (int i = 0; i < 20 && !unused.refersTo(null); i++) {
            Thread.sleep(100);
            System.gc();
        }
        System.out.println("unused is cleared: " + unused.refersTo(null));
    }
}
