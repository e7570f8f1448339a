// Runs: 3
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Describing classes and their members, and using them reflectively. */
public class Reflection {
    interface Sized<T> {
        int LIMIT = 5;

        T size() throws IOException;
        default String unit() { return "bytes"; }
    }

    abstract static class Shape<T extends Comparable<T>> implements Sized<T>, Cloneable {
        public static final long SERIAL = -1L << 40;
        protected transient volatile List<? super T>[] parts;

        protected Shape() {}
        private static synchronized native void outside();
    }

    static final class Box extends Shape<Integer> {
        private byte small = -1;
        final String label = String.valueOf("label");
        static double scale;

        Box() {}
        private Box(int size, String... rest) throws IllegalStateException { throw new IllegalStateException(); }
        @Override public Integer size() { return 3; }
        static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d) { return Arrays.asList(z, b, c, s, i, j, f, d).toString(); }
    }

    static void sorted(Object[] members, Function<Object, String> describe) {
        Stream.of(members).map(describe).sorted().forEach(line -> show(" ", line));
    }

    static void descriptions() throws Exception {
        for (Class<?> c : List.of(Sized.class, Shape.class, Box.class, Box[][].class, long[].class, void.class)) {
            show(c.toGenericString(), c.getModifiers(), c.accessFlags(), c.getSuperclass(), c.getGenericSuperclass(), c.getGenericInterfaces(),
                    c.getComponentType(), c.isInterface(), c.isArray(), c.isPrimitive(), c.getPackageName(), c.getSigners());
            sorted(c.getDeclaredFields(), field -> ((Field) field).toGenericString());
            sorted(c.getDeclaredMethods(), method -> ((Method) method).toGenericString() + " bridge " + ((Method) method).isBridge());
            sorted(c.getDeclaredConstructors(), maker -> maker + " " + Arrays.toString(((Constructor<?>) maker).getParameters()));
        }
        sorted(Box.class.getMethods(), Object::toString);
        sorted(Box.class.getFields(), Object::toString);
        show(Box.class.getProtectionDomain() == Reflection.class.getProtectionDomain(), Box.class.desiredAssertionStatus());
    }

    static void uses() throws Exception {
        Box box = Box.class.getDeclaredConstructor().newInstance();
        Method size = Sized.class.getMethod("size");
        Method all = Box.class.getDeclaredMethod("all", boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);
        show(size.invoke(box), Box.class.getMethod("unit").invoke(box), all.invoke(null, true, (byte) -1, 'c', (byte) -2, 'd', -3, 4L, 5f));
        value("null receiver", () -> size.invoke(null));
        value("wrong receiver", () -> size.invoke("text"));
        value("wrong count", () -> size.invoke(box, 1));
        value("narrowing", () -> all.invoke(null, true, 1, 'c', 2, 3, 4, 5, 6));
        value("null primitive", () -> all.invoke(null, new Object[8]));
        value("constructor throws", () -> Box.class.getDeclaredConstructor(int.class, String[].class).newInstance(1, null));
        value("abstract", () -> Shape.class.getDeclaredConstructor().newInstance());
        value("unbound native", () -> Shape.class.getDeclaredMethod("outside").invoke(null));
        value("native", () -> Object.class.getMethod("getClass").invoke(box));
        value("caller sensitive", () -> MethodHandles.class.getMethod("lookup").invoke(null));
        value("inaccessible", () -> Object.class.getDeclaredMethod("clone").invoke("text"));

        Field small = Box.class.getDeclaredField("small"), label = Box.class.getDeclaredField("label"), serial = Box.class.getField("SERIAL");
        Box.class.getDeclaredField("scale").setInt(null, 4);
        show(small.get(box), small.getDouble(box), serial.get(null), Box.class.getField("LIMIT").get(null), Box.scale);
        effect("narrowing", () -> small.setInt(box, 1));
        effect("final", () -> label.set(box, "changed"));
        label.setAccessible(true);
        serial.setAccessible(true);
        effect("final, accessible", () -> label.set(box, "changed"));
        effect("static final", () -> serial.setLong(null, 0));
        show(label.get(box));
    }

    static void arrays() {
        Object[] values = {true, (byte) -1, 'c', (short) -2, 3, 4L, 5f, 6d, "text", null};
        for (Class<?> type : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, String.class)) {
            Object array = Array.newInstance(type, 1);
            List<Object> stored = new ArrayList<>();
            for (Object element : values) {
                try {
                    Array.set(array, 0, element);
                    stored.add(Array.get(array, 0));
                } catch (IllegalArgumentException | NullPointerException e) {
                    stored.add("-");
                }
            }
            show(array.getClass(), Array.getLength(array), stored);
            value("getLong", () -> Array.getLong(array, 0));
            effect("setShort", () -> Array.setShort(array, 0, (short) -9));
            value("outside", () -> Array.get(array, 1));
        }
        value("multi", () -> Array.newInstance(int[].class, 2, 1));
        value("void", () -> Array.newInstance(void.class, 1));
        value("negative", () -> Array.newInstance(String.class, 1, -1));
        value("no dimensions", () -> Array.newInstance(String.class));
        value("too many dimensions", () -> Array.newInstance(int[].class, new int[255]));
        value("not an array", () -> Array.getLength("text"));
        value("null", () -> Array.getLength(null));
    }

    public static void main(String[] args) throws Exception {
        descriptions();
        uses();
        arrays();
    }
}
