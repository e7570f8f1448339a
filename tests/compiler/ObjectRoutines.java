// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:-BackgroundCompilation -XX:CompileThreshold=20 -XX:ThoroughThreshold=50
// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;

import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Semaphore;

/** What compiled code does by itself to copy objects, make arrays, relate classes and compare strings, in every case. */
public class ObjectRoutines {
    static final int WARM = 300;

    interface Routine<T> {
        Object apply(T argument) throws Exception;
    }

    /** Shows the answer for each argument, from code that became hot on the first and from code that has seen them all. */
    static <T> void survey(String label, List<T> arguments, Routine<T> routine) throws Exception {
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < WARM; i++) answer(routine, arguments.get(round * i % arguments.size()));
            List<Object> answers = new ArrayList<>();
            for (T argument : arguments) answers.add(answer(routine, argument));
            show(label, answers.toArray());
        }
    }

    static <T> Object answer(Routine<T> routine, T argument) {
        try {
            return routine.apply(argument);
        } catch (Exception e) {
            return e.getClass().getSimpleName();
        }
    }

    static class Plain {
        byte small = 3;
        long wide = -5;
        Object link = "link";

        Plain copy() throws CloneNotSupportedException { return (Plain) clone(); }
    }

    static class Copyable extends Plain implements Cloneable {
        @Override
        protected Object clone() throws CloneNotSupportedException { return super.clone(); }
    }

    static class Larger extends Copyable {
        final double more = Math.PI;
    }

    static class Finalized extends Copyable {
        static final Semaphore copiesFinalized = new Semaphore(0);

        @Override protected void finalize() {
            if (small == 4) copiesFinalized.release();
        }
    }

    static class Weak extends WeakReference<Object> implements Cloneable {
        Weak() { super(""); }

        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static Object copyOf(Object original) throws CloneNotSupportedException {
        if (original instanceof Plain plain) return plain.copy();
        if (original instanceof Weak weak) return weak.copy();
        if (original instanceof byte[] bytes) return bytes.clone();
        if (original instanceof char[] chars) return chars.clone();
        if (original instanceof long[] longs) return longs.clone();
        return ((Object[]) original).clone();
    }

    static void copies() throws Exception {
        List<Object> originals = Arrays.asList(new Copyable(), new Plain(), new Larger(), new Weak(), null, new byte[0], new byte[] {1, 2, 3, 4, 5},
                new char[] {'a', 'b', 'c'}, new long[] {-1, 2}, new String[] {"a", null, "c"}, new int[][] {{1}, {}});
        survey("clone of one class", List.of(new Larger(), new Copyable()), original -> {
            original.wide++;
            Plain copy = (Plain) original.clone();
            copy.small++;
            return List.of(copy.small, original.small, copy.link, copy.wide == original.wide, copy instanceof Larger larger ? larger.more : 0);
        });
        survey("clone", originals, original -> {
            Object copy;
            synchronized (original) {
                System.identityHashCode(original);
                copy = copyOf(original);
                if (copy == original || copy.getClass() != original.getClass() || Thread.holdsLock(copy)) return "no new object";
            }
            return copy instanceof Plain plain ? new Object[] {plain.small, plain.wide, plain.link} : copy;
        });

        long[] large = new long[300_000];
        large[large.length - 1] = 7;
        show("large", Arrays.equals(large, (long[]) copyOf(large)));

        Plain finalized = new Finalized();
        for (int i = 0; i < WARM; i++) finalized.copy().small = 4;
        for (int tries = 0; tries < 100 && Finalized.copiesFinalized.availablePermits() < WARM; tries++) {
            System.gc();
            System.runFinalization();
        }
        show("copies finalized", Finalized.copiesFinalized.availablePermits());
    }

    record Copy(Object[] from, int fromIndex, Object[] to, int toIndex, int count) {}

    /** What was read of the target before a copy is read again after it. */
    static void referenceCopies() throws Exception {
        Object[] mixed = {"a", null, 3, "d"};
        String[] texts = {"w", "x", null, "z"};
        List<Copy> copies = List.of(new Copy(mixed, 0, new Object[5], 0, 4), new Copy(texts, 1, texts, 0, 3), new Copy(texts, 0, mixed, 0, 2),
                new Copy(mixed, 0, texts, 0, 2), new Copy(mixed, 0, texts, 0, 4), new Copy(mixed, 4, mixed, 4, 0), new Copy(mixed, 2, mixed, 0, 3),
                new Copy(mixed, 0, mixed, -1, 1), new Copy(mixed, 0, mixed, 0, -1), new Copy(null, 0, mixed, 0, 0),
                new Copy(mixed, Integer.MAX_VALUE, mixed, 0, 2), new Copy(new Runnable[1], 0, new Number[] {1}, 0, 1));
        survey("arraycopy", copies, copy -> {
            Object[] to = copy.to().clone();
            Object before = to[0];
            System.arraycopy(copy.from(), copy.fromIndex(), to, copy.toIndex(), copy.count());
            return new Object[] {before, to[0], to, to.getClass()};
        });
        survey("into a new array", copies, copy -> {
            String[] to = new String[4];
            System.arraycopy(copy.from(), copy.fromIndex(), to, copy.toIndex(), copy.count());
            return to;
        });
        survey("within one array", List.of(1, 2, 3, 7, 9000, 20_000), count -> {
            Object[] slots = new Object[9001];
            byte[] bytes = new byte[9001];
            slots[0] = "first";
            bytes[0] = 5;
            slots[1] = "second";
            bytes[1] = 6;
            System.arraycopy(slots, 0, slots, 1, count);
            System.arraycopy(bytes, 0, bytes, 1, count);
            return new Object[] {slots[1], slots[2], bytes[1], bytes[2]};
        });
    }

    static void shift(byte[] bytes, int from, int to, int count) { System.arraycopy(bytes, from, bytes, to, count); }

    /** Copies of a constant length, up and down over themselves. */
    static void shortCopies() throws Exception {
        survey("constant lengths", List.of(2, 0, 1, 3, 9, 14, 15, -1), to -> {
            byte[] bytes = "abcdefghijklmnopqrstuvwxyz\u00e0\u00e1\u00e2\u00e3".getBytes("ISO-8859-1");
            long[] longs = {1, -2, 3, -4};
            long seen = 0;
            shift(bytes, 26, to, 1);
            shift(bytes, 1, to, 2);
            shift(bytes, 1, to, 3);
            seen = mix(seen, Arrays.hashCode(bytes));
            shift(bytes, 4, to, 7);
            shift(bytes, 22, to, 8);
            seen = mix(seen, Arrays.hashCode(bytes));
            shift(bytes, 2, to, 11);
            shift(bytes, 8, to, 16);
            System.arraycopy(longs, 1, longs, to % 3, 2);
            return new Object[] {seen, bytes, longs};
        });
    }

    static class NeverInAnArray {}

    static void arrays() throws Exception {
        Class<?> deepest = int.class;
        for (int i = 0; i < 254; i++) deepest = deepest.arrayType();
        List<Class<?>> components = Arrays.asList(String.class, boolean.class, short.class, int.class, double.class, void.class, null,
                Runnable.class, long[].class, deepest, deepest.arrayType());
        survey("newInstance", components, component -> {
            Object array = Array.newInstance(component, 3);
            return array.getClass().getComponentType() == component ? array : "wrong class";
        });
        survey("length", List.of(1, 0, 5, -1, Integer.MIN_VALUE, 70_000), length -> Array.getLength(newArray(short.class, length)));
        show(newArray(NeverInAnArray.class, 1).getClass());
    }

    static Object newArray(Class<?> component, int length) { return Array.newInstance(component, length); }

    interface Sized {
        int size();

        default boolean isEmpty() { return size() == 0; }
    }

    static int hashIf(Object object, Class<?> type) { return object.getClass() == type ? object.hashCode() : 0; }

    static int sizeIf(Object object, Class<?> type) { return object.getClass() == type ? ((List<?>) object).size() : -1; }

    /** No object has the later classes, but the compiler sees calls on one that does. */
    static int askImpossibleClasses(Object object) {
        return hashIf(object, ArrayList.class) + hashIf(object, Sized.class) + hashIf(object, List.class) + hashIf(object, int.class)
                + sizeIf(object, ArrayList.class) + sizeIf(object, List.class) + sizeIf(object, AbstractList.class) + sizeIf(object, int.class);
    }

    static void classes() throws Exception {
        List<Class<?>> types = Arrays.asList(Larger.class, Plain.class, Object.class, int.class, long.class, void.class, null, List.class, Collection.class,
                ArrayList.class, Cloneable.class, Serializable.class, int[].class, long[].class, Object[].class, String[].class, List[].class,
                Collection[].class, Cloneable[].class, int[][].class, List[][].class, Collection[][].class, Override.class);
        survey("getSuperclass", types, type -> type.getSuperclass());
        survey("isAssignableFrom", types, wanted -> {
            StringBuilder answers = new StringBuilder();
            for (Class<?> given : types) {
                if (given != null) answers.append(wanted.isAssignableFrom(given) ? '1' : '0');
            }
            return answers.toString();
        });
        survey("from a variable", types, given -> new Object[] {Object.class.isAssignableFrom(given), List.class.isAssignableFrom(given), int.class.isAssignableFrom(given)});
        survey("to a variable", types, wanted -> new Object[] {wanted.isAssignableFrom(List.class), wanted.isAssignableFrom(int.class)});
        List<Object> objects = Arrays.asList(new ArrayList<>(), new Larger(), new int[0], new List[0][], "", null);
        survey("of an object", objects, object -> {
            StringBuilder answers = new StringBuilder();
            for (Class<?> wanted : types) {
                if (wanted != null) answers.append(wanted.isAssignableFrom(object.getClass()) ? '1' : '0');
            }
            return answers.toString();
        });
        survey("impossible classes", objects, ObjectRoutines::askImpossibleClasses);
    }

    /** The same text, from each of the ways that fill a string's array. */
    static String remake(String text, int way) {
        return switch (way) {
            case 0 -> new String(text.toCharArray());
            case 1 -> text.concat("\u00ff\u00ff\u00ff\u00ff\u00ff\u00ff\u00ff").substring(0, text.length());
            case 2 -> new StringBuilder(text).append("\u00ff\u00ff").delete(text.length(), 99).toString();
            default -> text.substring(0, text.length() / 2) + text.substring(text.length() / 2);
        };
    }

    static long compare(String a, String b) { return mix(mix(a.equals(b) ? 1 : 0, a.compareTo(b)), b.compareTo(a)); }

    static void strings() {
        String letters = "abcdefghijklmnopqrstuvwxyz\u00e0\u00e1\u00e20123456789AB";
        for (int length = 0; length <= 40; length++) {
            String text = letters.substring(0, length);
            long seen = 0;
            for (int way = 0; way < 4; way++) seen = mix(seen, compare(text, remake(text, way)));
            seen = mix(seen, compare(text, text.concat("\0")));
            for (int place = 0; place < length; place++) {
                char[] chars = new char[length + 2];
                text.getChars(place, length, chars, place + 1);
                seen = mix(seen, Arrays.hashCode(chars));
                text.getChars(0, place, chars, 1);
                for (char other : new char[] {'\u00ff', '\u0141'}) {
                    chars[place + 1] = other;
                    String changed = new String(chars, 1, length);
                    seen = mix(mix(seen, changed.hashCode()), compare(text, changed));
                }
            }
            show("length", length, seen);
        }
    }

    static String copiedAndNamed(Object[] original) {
        return original.clone().length + original.getClass().getName();
    }

    /** What is bet about the likely classes of one call does not hold for the others. */
    static void copiesOfSeveralClasses() {
        Object[][] early = {new Object[1], new String[2], new Object[3], new String[4], new Integer[5]};
        long hash = 0;
        for (int i = 0; i < 400; i++) hash = mix(hash, copiedAndNamed(i < 15 ? early[i % early.length] : new Long[6]).hashCode());
        show("several classes", hash);
    }

    public static void main(String[] args) throws Exception {
        copies();
        copiesOfSeveralClasses();
        referenceCopies();
        shortCopies();
        arrays();
        classes();
        strings();
        strings();
    }
}
