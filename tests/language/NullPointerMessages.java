import static harness.Show.message;
import static harness.Show.show;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.invoke.MethodHandle;
import java.util.List;

/** A NullPointerException says what failed and what was null, with and without the names of local variables. */
public class NullPointerMessages {
    public static class Cases implements Runnable {
        static Cases shared;
        static int index = 1;

        Cases next;
        Cases[][] grid = new Cases[2][2];
        int[] numbers = {0, 1};
        long wide;

        static Cases none(String a, Object[] b, StringBuilder c, List<?> d, int e) { return null; }
        static int one() { return 1; }

        long parameters(long first, Cases second, Cases third, boolean overwrite) {
            if (!overwrite) return second.wide;
            third = second;
            return third.wide;
        }

        long inHandler(Cases parameter) {
            try {
                parameter = shared;
                throw new IllegalStateException();
            } catch (IllegalStateException e) {
                return parameter.wide;
            }
        }

        void actions() {
            message("int", () -> { int[] a = null; a[0]++; });
            message("long", () -> { long[] a = null; a[0] = 1; });
            message("boolean", () -> { boolean[] a = null; show(a[0]); });
            message("char", () -> { char[] a = null; a[0] = 'x'; });
            message("object", () -> { Object[] a = null; a[0] = this; });
            message("length", () -> { double[] a = null; show(a.length); });
            message("throw", () -> { throw null; });
            message("lock", () -> { synchronized (shared) { show("locked"); } });
            message("assign", () -> next.wide = 1);
            message("invoke", () -> next.parameters(1, this, this, true));
            message("interface", () -> ((Runnable) next).run());
            message("unbox", () -> { Integer boxed = null; show(boxed + 1); });
            message("handle", () -> { MethodHandle handle = null; handle.invokeExact("x", 1); });
            message("explicit", () -> { throw new NullPointerException(); });
            message("native", () -> System.arraycopy(null, 0, null, 0, 0));
        }

        void causes() {
            message("result", () -> none("", null, null, null, 0).hashCode());
            message("field of a result", () -> List.of(this).get(0).next.toString());
            message("constant indices", () -> grid[1][0].run());
            message("computed indices", () -> grid[numbers[index]][one()].run());
            message("unknown index", () -> grid[index - 1][index * index].run());
            message("large index", () -> (new String[300])[299].length());
            message("local index", () -> { int i = 1; grid[i][i].run(); });
            message("either", () -> (index > 0 ? next : shared).run());
            message("field of either", () -> (index > 0 ? this : shared).next.run());
            message("deep", () -> {
                Cases last = this;
                for (int i = 0; i < 6; i++) last = last.next = new Cases();
                next.next.next.next.next.next.next.run();
            });
            message("parameter", () -> parameters(0, null, null, false));
            message("overwritten parameter", () -> parameters(0, null, this, true));
            message("parameter in a handler", () -> inHandler(this));
        }

        @Override public void run() {
            actions();
            causes();
        }
    }

    public static void main(String[] args) throws Exception {
        new Cases().run();
        String name = Cases.class.getName();
        ClassFile stripper = ClassFile.of(ClassFile.DebugElementsOption.DROP_DEBUG);
        byte[] stripped = stripper.transformClass(stripper.parse(Loader.classFile(name)), ClassTransform.transformingMethodBodies((code, element) -> code.with(element)));
        ((Runnable) new Loader().define(name, stripped).getConstructor().newInstance()).run();
    }
}
