// Runs: 3
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

/** Fields of every width, packed across a hierarchy, keep their values and leave their neighbours alone. */
public class Fields {
    static class Base implements Cloneable {
        byte b = -1;
        long j = Long.MIN_VALUE + 1;
        Object o = "base";
        boolean z = true;
        int hidden = 1;

        @Override
        public Base clone() throws CloneNotSupportedException {
            return (Base) super.clone();
        }
    }

    static class Middle extends Base {
        char c = 0xFFFE;
        double d = -2.5;
    }

    static class Derived extends Middle {
        short s = -3;
        float f = 4.5f;
        volatile long vj = -5;
        volatile byte vb = -6;
        volatile double vd = 7;
        volatile String vo = "volatile";
        int hidden = 2;

        void print() {
            show(b, j, o, z, (int) c, d, s, f, vj, vb, vd, vo, hidden, super.hidden);
        }
    }

    interface Constants {
        int[] TABLE = {1, 2};
    }

    static class Statics implements Constants {
        static boolean z;
        static byte b;
        static char c;
        static short s;
        static int i;
        static float f;
        static volatile long j;
        static double d;
        static Object o;

        static void print() {
            show(z, b, (int) c, s, i, f, j, d, o, Inheritor.TABLE);
        }
    }

    static class Inheritor extends Statics {}

    static class NotCloneable {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    public static void main(String[] args) throws Exception {
        Derived x = new Derived();
        x.print();
        Derived copy = (Derived) x.clone();
        show(x.b++, x.j--, ++x.c + 0, x.d *= 2, x.s >>>= 1, x.f--, x.vj <<= 33, x.vb *= 50, x.vd /= 2);
        x.z = false;
        x.o = x.vo = null;
        x.print();
        copy.print();

        Statics.print();
        Inheritor.z = true;
        Inheritor.d = Inheritor.f = Inheritor.j = Inheritor.i = Inheritor.s = Inheritor.b = -100;
        Inheritor.c--;
        Inheritor.o = copy.o;
        Statics.print();

        Derived none = null;
        value("get", () -> none.j);
        effect("put", () -> none.o = "");
        effect("volatile put", () -> none.vj = 1);
        value("clone", () -> new NotCloneable().copy());
    }
}
