// Runs: 3
import static harness.Show.show;
import static harness.Show.value;

import java.io.Serializable;

/** instanceof, checkcast and their reflective forms, over classes, deep chains, interfaces and arrays. */
public class TypeChecks {
    interface I {}
    interface J extends I {}
    interface K {}
    static class C1 {}
    static class C2 extends C1 implements J {}
    static class C3 extends C2 {}
    static class C4 extends C3 {}
    static class C5 extends C4 {}
    static class C6 extends C5 {}
    static class C7 extends C6 {}
    static class C8 extends C7 {}
    static class C9 extends C8 implements K {}
    static class C10 extends C9 {}
    static final class C11 extends C10 {}
    static class Sibling extends C9 {}

    static String instances(Object x) {
        boolean[] answers = {
            x instanceof Object, x instanceof I, x instanceof J, x instanceof K, x instanceof C1, x instanceof C7,
            x instanceof C8, x instanceof C10, x instanceof C11, x instanceof Cloneable, x instanceof Serializable,
            x instanceof Object[], x instanceof I[], x instanceof C1[], x instanceof C10[], x instanceof Object[][],
            x instanceof Cloneable[], x instanceof K[][], x instanceof int[], x instanceof int[][], x instanceof byte[],
        };
        StringBuilder row = new StringBuilder();
        for (boolean answer : answers) row.append(answer ? 'x' : '.');
        return row.toString();
    }

    static Object cast(int type, Object x) {
        return switch (type) {
            case 0 -> (I) x;
            case 1 -> (C2) x;
            case 2 -> (C10) x;
            case 3 -> (C11) x;
            case 4 -> (Object[]) x;
            case 5 -> (I[]) x;
            case 6 -> (int[]) x;
            default -> (Serializable) x;
        };
    }

    public static void main(String[] args) {
        Object[] objects = {null, new Object(), "", new C1(), new C2(), new C8(), new C10(), new C11(), new Sibling(),
            new int[0], new boolean[0], new int[0][], new Object[0], new J[0], new K[0], new C11[0], new C9[0][], new I[0][]};
        Class<?>[] classes = {Object.class, I.class, K.class, C10.class, Object[].class, I[].class, Serializable[].class, int.class, void.class};
        for (int round = 0; round < 2; round++) { // The second round meets any cache that the first filled.
            for (Object x : objects) {
                StringBuilder row = new StringBuilder();
                for (int type = 0; type < 8; type++) {
                    try {
                        row.append(cast(type, x) == x ? 'x' : '?');
                    } catch (ClassCastException e) {
                        row.append('.');
                    }
                }
                for (Class<?> c : classes) row.append(c.isInstance(x) ? 'x' : '.');
                show(instances(x), row, x == null ? null : x.getClass().getName());
            }
        }
        for (Class<?> to : classes) {
            StringBuilder row = new StringBuilder();
            for (Class<?> from : classes) row.append(to.isAssignableFrom(from) ? 'x' : '.');
            show(row, to);
        }
        value("null class", () -> Object.class.isAssignableFrom(null));
        value("Class.cast", () -> K.class.cast(new C8()));
    }
}
