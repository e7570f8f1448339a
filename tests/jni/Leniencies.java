import static harness.Show.*;

/** Mistakes that HotSpot lets native code make, and the exports that it calls beside JNI's functions. */
@SuppressWarnings("restricted")
public class Leniencies {
    static class Defined {}

    static int five() {
        return 5;
    }

    static native void findByDescriptor();

    static native void mixUpCalls();

    static native void deleteTwice();

    static native void churn(int rounds);

    static native void popUnpushed(boolean isInner);

    static native void releaseTwice(int[] released, int[] held);

    static native void useExports(ClassLoader loader, byte[] classFile);

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("jnitest");
        findByDescriptor();
        mixUpCalls();
        deleteTwice();
        churn(3000);
        popUnpushed(false);
        int[] released = new int[1], held = new int[1];
        releaseTwice(released, held);
        show(released[0], held[0]);
        useExports(new ClassLoader(null) {},
                Leniencies.class.getResourceAsStream("Leniencies$Defined.class").readAllBytes());
    }
}
