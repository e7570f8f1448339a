// Options: -XX:+UseStringDeduplication -Xmx64m -Xmn4m --add-opens=java.base/java.lang=ALL-UNNAMED
// Override: -XX:GCStressInterval=20000
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Equal strings that live long come to share their characters, and stay different objects. */
public class StringDeduplication {
    static final int DIFFERENT = 40;
    static volatile Object garbage;

    /** Half of them need two bytes for a character. */
    static String text(int i) {
        return (i % 2 == 0 ? "text number " : "\u0442\u0435\u043a\u0441\u0442 ") + i % DIFFERENT;
    }

    static int countArrays(String[] strings) throws ReflectiveOperationException {
        Field value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        Set<Object> arrays = Collections.newSetFromMap(new IdentityHashMap<>());
        for (String string : strings) arrays.add(value.get(string));
        return arrays.size();
    }

    static void run(String name, Runnable collect) throws Exception {
        String[] strings = new String[2000];
        for (int i = 0; i < strings.length; i++) strings[i] = name + text(i);
        // A VM may do the work on a thread of its own.
        for (int round = 0; round < 1000 && countArrays(strings) > DIFFERENT; round++) {
            collect.run();
            Thread.sleep(1);
        }
        int intact = 0;
        for (int i = 0; i < strings.length; i++) intact += strings[i].equals(name + text(i)) ? 1 : 0;
        System.out.println(name + ": " + countArrays(strings) + " arrays, " + intact + " intact, same object "
                + (strings[0] == strings[DIFFERENT]));
    }

    public static void main(String[] args) throws Exception {
        run("young", () -> {
            for (int i = 0; i < 1000; i++) garbage = new byte[8000];
        });
        run("full", System::gc);
    }
}
