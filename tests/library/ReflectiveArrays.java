import static harness.Show.message;
import static harness.Show.show;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;

/** java.lang.reflect.Array: every conversion between every pair of types, and every refusal. */
public class ReflectiveArrays {
    static final List<Class<?>> TYPES =
            List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, Number.class);
    static final Object[] VALUES = {true, (byte) -2, '\uff00', (short) -4, 16_777_217, Long.MAX_VALUE - 1, 0.1f, -0.1, null, "text"};
    static final String[] NAMES = {"Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double"};

    static String outcome(Method method, Object... arguments) throws Exception {
        try {
            Object result = method.invoke(null, arguments);
            if (method.getReturnType() == void.class) result = Array.get(arguments[0], 1);
            return result instanceof Character c ? "#" + (int) c : String.valueOf(result);
        } catch (InvocationTargetException e) {
            return e.getCause().toString();
        }
    }

    public static void main(String[] args) throws Exception {
        Method set = Array.class.getMethod("set", Object.class, int.class, Object.class);
        for (Class<?> type : TYPES) {
            Object array = Array.newInstance(type, 2);
            for (Object value : VALUES) show(type, "set", outcome(set, array, 1, value));
            for (int i = 0; i < NAMES.length; i++) {
                show(type, NAMES[i],
                        outcome(Array.class.getMethod("set" + NAMES[i], Object.class, int.class, TYPES.get(i)), array, 1, VALUES[i]),
                        outcome(Array.class.getMethod("get" + NAMES[i], Object.class, int.class), array, 1));
            }
            message("below", () -> Array.get(array, -1));
            message("above", () -> Array.set(array, 2, 1));
        }
        message("null", () -> Array.getLength(null));
        message("no array", () -> Array.getLength("text"));
        message("no array", () -> Array.getInt("text", 0));
        message("void", () -> Array.newInstance(void.class, 1));
        message("no type", () -> Array.newInstance(null, 1));
        message("negative", () -> Array.newInstance(int.class, -3));
        message("negative inside", () -> Array.newInstance(int.class, 0, -3));
        message("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        message("256 dimensions", () -> Array.newInstance(int.class, new int[256]));
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        message("one more", () -> Array.newInstance(deepest, 1));
        message("two more", () -> Array.newInstance(deepest.componentType(), 1, 1));
        show(Array.newInstance(String[].class, 2, 1), Array.newInstance(long.class, 1, 2, 3));
    }
}
