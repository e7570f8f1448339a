// Options: --enable-native-access=ALL-UNNAMED
import static harness.Show.*;

/** Calls from Java to native code: names, argument shapes, results, locks and registration. */
public class NativeMethods {
    static native boolean toBoolean(int bits);
    static native byte toByte(int bits);
    static native char toChar(int bits);
    static native short toShort(int bits);
    static native long negate(long value);
    static native float negate(float value);
    static native double negate(double value);
    static native Object second(String first, Object[] second);
    native Object self();

    /** More integers and more floating-point values than there are registers for. */
    static native String mixed(byte a, double b, short c, float d, char e, long f, Object g, boolean h,
            double i, double j, float k, double l, double m, double n, float o, int p, double q, Object r);

    static native long weighted(long a, int b, long c, int d, long e, int f, long g, int h, long i, int j,
            long k, int l, long m, int n, long o, int p, long q, int r);

    static synchronized native boolean holdsClassLock();
    synchronized native boolean holdsOwnLock();
    synchronized native Object failWhileLocked();

    static native int under_score();
    static native int größe();
    static native int missing(int[] argument);
    static native int registered();
    static native int register(String name, String descriptor, int which);
    static native int unregister();
    static native int versionAtLoad();
    static native int recurse(int depth);

    static class Inner {
        static native int nested();
    }

    static int callBack(int depth) {
        return recurse(depth);
    }

    public static void main(String[] arguments) {
        message("before loading", () -> under_score());
        effect("no such library", () -> System.loadLibrary("absent"));
        effect("not a library", () -> System.load(System.getProperty("java.home") + "/release"));
        System.loadLibrary("jnitest");
        show(versionAtLoad(), under_score(), größe(), Inner.nested());
        message("missing", () -> missing(null));

        for (int bits : new int[] {0, 1, 2, 0x100, 0x1234ff80, -1}) {
            show(toBoolean(bits), toByte(bits), (int) toChar(bits), toShort(bits));
        }
        show(negate(Long.MAX_VALUE), negate(1.5f), negate(0.0), second(null, null), second("a", new Object[] {1}));
        NativeMethods object = new NativeMethods();
        show(object.self() == object);
        show(mixed((byte) -1, 2.5, (short) -3, 4.25f, '\uffff', 1L << 40, null, true, 9, 10, 11, 12, 13, 14, 15, -16, 17, "r"));
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum = mix(sum, weighted(i, -2, 3L << 33, 4, 5, -6, 7, 8, 9, 10, 11, -12, 13, 14, 15, 16, 17, -i));
        }
        show(sum);

        show(holdsClassLock(), object.holdsOwnLock());
        message("failing", object::failWhileLocked);
        show(Thread.holdsLock(NativeMethods.class), Thread.holdsLock(object));

        effect("unregistered", () -> registered());
        show(register("registered", "()I", 0), registered(), register("registered", "()I", 1), registered());
        message("wrong descriptor", () -> register("registered", "()J", 0));
        message("not native", () -> register("callBack", "(I)I", 0));
        show(unregister());
        effect("unregistered again", () -> registered());
        show(under_score());

        show(recurse(50));
        effect("endless recursion", () -> recurse(Integer.MAX_VALUE));
    }
}
