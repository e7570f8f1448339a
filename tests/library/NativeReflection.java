import static harness.Show.show;
import static harness.Show.value;

import java.lang.reflect.Method;

// Options: -Djdk.reflect.useNativeAccessorOnly=true
/** Reflective calls made by the VM itself, as they are before method handles can run. */
public class NativeReflection {
    interface Source {
        Object next();
    }

    static class Base implements Source {
        Base() {}
        Base(long value) { throw new IllegalStateException(); }
        @Override public Object next() { return "base"; }
        private String own() { return "own"; }
    }

    static class Derived extends Base {
        @Override public Object next() { return "derived"; }
        String own() { return "not an override"; }
    }

    static class Late {
        static { show("Late is initialised"); }
        static void call() {}
    }

    static double sum(byte b, char c, int i, long j, float f, double d, long k) { return b + c + i + j + f + d + k; }
    static byte narrow(int value) { return (byte) value; }

    public static void main(String[] args) throws Exception {
        Method sum = NativeReflection.class.getDeclaredMethod("sum", byte.class, char.class, int.class, long.class, float.class, double.class, long.class);
        Object derived = Derived.class.getDeclaredConstructor().newInstance();
        Method next = Source.class.getMethod("next");
        show(sum.invoke(null, (byte) -1, 'a', 'b', -4, 5L, 6.5f, (short) 7), NativeReflection.class.getDeclaredMethod("narrow", int.class).invoke(null, 200));
        show(next.invoke(derived), Base.class.getMethod("next").invoke(derived), Base.class.getDeclaredMethod("own").invoke(derived));
        value("void", () -> Late.class.getDeclaredMethod("call").invoke(null, (Object[]) null));
        value("narrowing", () -> sum.invoke(null, 1, 'a', 3, 4, 5, 6, 7));
        value("null primitive", () -> sum.invoke(null, new Object[7]));
        value("wrong count", () -> sum.invoke(null));
        value("wrong receiver", () -> next.invoke("text"));
        value("null receiver", () -> next.invoke(null));
        value("wrong reference", () -> String.class.getMethod("concat", String.class).invoke("text", 1));
        value("throws", () -> Base.class.getDeclaredConstructor(long.class).newInstance(1));
    }
}
