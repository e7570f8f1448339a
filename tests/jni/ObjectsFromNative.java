// Options: --enable-native-access=ALL-UNNAMED -XX:+IgnoreUnrecognizedVMOptions -XX:+UseG1GC
import static harness.Show.*;

import java.io.InputStream;
import java.nio.ByteBuffer;

/** What native code can do with classes, fields, methods, arrays, strings and exceptions. */
public class ObjectsFromNative {
    interface Greeter {
        String CONSTANT = String.valueOf("from an interface");

        default String greet() { return "hello"; }
    }

    static class Base implements Greeter {
        boolean fieldZ;
        static boolean staticZ;
        byte fieldB;
        static byte staticB;
        char fieldC;
        static char staticC;
        short fieldS;
        static short staticS;
        int fieldI;
        static int staticI;
        long fieldJ;
        static long staticJ;
        float fieldF;
        static float staticF;
        double fieldD;
        static double staticD;
        volatile Object object;
        static Object staticObject;

        Base() {}

        Base(long wide, float narrow, String text) {
            if (text == null) throw new IllegalArgumentException();
            show("constructed", wide, narrow, text);
        }

        boolean echo(boolean value) { return value; }
        static boolean echoStatic(boolean value) { return value; }
        byte echo(byte value) { return value; }
        static byte echoStatic(byte value) { return value; }
        char echo(char value) { return value; }
        static char echoStatic(char value) { return value; }
        short echo(short value) { return value; }
        static short echoStatic(short value) { return value; }
        int echo(int value) { return value; }
        static int echoStatic(int value) { return value; }
        long echo(long value) { return value; }
        static long echoStatic(long value) { return value; }
        float echo(float value) { return value; }
        static float echoStatic(float value) { return value; }
        double echo(double value) { return value; }
        static double echoStatic(double value) { return value; }
        Object echo(Object value) { return value; }
        static Object echoStatic(Object value) { return value; }
        void announce(int value) { show("Base", value); }
        static void announceStatic(int value) { show("static", value); }
        private String secret() { return "private in Base"; }

        static void many(byte a, long b, float c, Object d, double e, char f, short g, boolean h, int i) {
            show(a, b, c, d, e, f, g, h, i);
        }
    }

    static class Derived extends Base {
        @Override boolean echo(boolean value) { return !value; }
        @Override byte echo(byte value) { return (byte) (value + 1); }
        @Override char echo(char value) { return (char) (value + 1); }
        @Override short echo(short value) { return (short) (value + 1); }
        @Override int echo(int value) { return (int) (value + 1); }
        @Override long echo(long value) { return (long) (value + 1); }
        @Override float echo(float value) { return (float) (value + 1); }
        @Override double echo(double value) { return (double) (value + 1); }
        @Override Object echo(Object value) { return "overridden"; }
        @Override void announce(int value) { show("Derived", value); }
        private String secret() { return "private in Derived"; }
    }

    static class Lazy {
        static { show("Lazy is initialised"); }
    }

    static class Broken {
        static int value = Integer.parseInt("no");
    }

    static native void primitives(Object derived);
    static native void calls(Object derived);
    static native void classes();
    static native void reflection(Object method, Object field);
    static native void objectArrays();
    static native void strings(String text);
    static native void exceptions();
    static native void describeBuffer(Object buffer);
    static native ByteBuffer newBuffer(long capacity);
    static native Class<?> define(String name, ClassLoader loader, byte[] bytes);
    static native void fillWhileCollecting(int[] array);
    static native void rethrow(Throwable thrown);

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("jnitest");
        primitives(new Derived());
        calls(new Derived());
        classes();
        reflection(Base.class.getDeclaredMethod("announceStatic", int.class), Base.class.getDeclaredField("staticI"));
        objectArrays();
        for (String text : new String[] {"", "plain", "caf\u00e9\0", "\u20ac \ud83d\ude00 \ud800"}) {
            strings(text);
        }
        exceptions();
        message("rethrown", () -> rethrow(new Exception("checked")));

        ByteBuffer buffer = newBuffer(8);
        show(buffer.isDirect(), buffer.capacity(), buffer.get(3));
        effect("too large", () -> newBuffer(1L << 31));
        for (Object candidate : new Object[] {buffer, buffer.position(4).slice(), buffer.clear().asIntBuffer(),
                ByteBuffer.allocate(1), "no buffer"}) {
            describeBuffer(candidate);
        }

        byte[] bytes;
        try (InputStream in = ClassLoader.getSystemResourceAsStream("ObjectsFromNative$Lazy.class")) {
            bytes = in.readAllBytes();
        }
        ClassLoader loader = new ClassLoader() {};
        value("defined", () -> define(null, loader, bytes).getClassLoader() == loader);
        effect("twice", () -> define("ObjectsFromNative$Lazy", loader, bytes));
        effect("misnamed", () -> define("Other", loader, bytes));
        effect("malformed", () -> define("Other", loader, new byte[3]));

        int[] array = new int[5];
        fillWhileCollecting(array);
        show(array);
    }
}
