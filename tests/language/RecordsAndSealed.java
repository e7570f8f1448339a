// Runs: 3
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Records, sealed hierarchies, enums and nested classes, and what the VM reports about them. */
public class RecordsAndSealed {
    sealed interface Tree<T> permits Leaf, Node, Empty {}
    record Leaf<T>(T value) implements Tree<T> {}
    record Node<T>(Tree<T> left, List<? extends T> extra, long weight) implements Tree<T> {}
    enum Empty implements Tree<Object> { PLAIN, FANCY { @Override public String toString() { return "fancy"; } } }

    record Everything(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {
        Everything {
            if (i < 0) throw new IllegalArgumentException();
        }
    }

    record Unit() {}

    private int secret = 42;

    class Inner {
        private Inner() {}
        private int peek() { return secret++; }
    }

    static void describe(Class<?> c) {
        show(c.getName(), c.getSimpleName(), c.getCanonicalName(), Modifier.toString(c.getModifiers()), c.isRecord(), c.isEnum(),
                c.isSealed(), c.getPermittedSubclasses(), c.isAnonymousClass(), c.isLocalClass(), c.isMemberClass());
        show("  in", c.getNestHost(), c.getDeclaringClass(), c.getEnclosingClass(), c.getEnclosingMethod());
        if (!c.isRecord()) return;
        for (RecordComponent part : c.getRecordComponents()) show("  has", part, part.getGenericType(), part.getAccessor());
    }

    public static void main(String[] args) throws Exception {
        Everything a = new Everything(true, (byte) -1, 'c', (short) -2, 3, 4, Float.NaN, -0.0, "text");
        Everything b = new Everything(true, (byte) -1, 'c', (short) -2, 3, 4, Float.NaN, -0.0, "text");
        show(a, a.equals(b), a.hashCode() == b.hashCode(), a.equals(new Unit()), new Unit(), new Leaf<>(null));
        value("validation", () -> new Everything(true, (byte) 0, 'c', (short) 0, -1, 0, 0, 0, null));
        Field component = Everything.class.getDeclaredField("i");
        component.setAccessible(true);
        effect("a component is final", () -> component.setInt(a, 0));

        Inner inner = new RecordsAndSealed().new Inner();
        show(inner.peek(), inner.peek(), Empty.values(), Empty.valueOf("FANCY").getDeclaringClass());
        class Local {}
        for (Class<?> c : List.of(Tree.class, Node.class, Unit.class, Empty.class, Empty.FANCY.getClass(), Inner.class, Local.class,
                new Object() {}.getClass(), Inner[].class, int.class, RecordsAndSealed.class)) {
            describe(c);
        }
        show(new TreeSet<>(Stream.of(Inner.class.getNestMembers()).map(Class::getName).toList()));
        show(new TreeSet<>(Stream.of(RecordsAndSealed.class.getDeclaredClasses()).map(Class::getName).toList()));
        show(Inner.class.isNestmateOf(Local.class), Inner.class.isNestmateOf(String.class), int.class.getNestMembers());
    }
}
