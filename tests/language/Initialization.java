// Runs: 3
import static harness.Show.message;
import static harness.Show.show;
import static harness.Show.value;

/** What initialises a class, in which order, and what a failed initialiser leaves behind. */
public class Initialization {
    static int note(String name) {
        show("initialising", name);
        return 1;
    }

    interface NoDefaults { int X = note("NoDefaults"); }
    interface Defaults { int X = note("Defaults"); default void m() {} }
    interface AboveDefaults extends Defaults { int Y = note("AboveDefaults"); }
    interface MoreDefaults { int Z = note("MoreDefaults"); private void p() {} }
    static class Parent { static int inherited = note("Parent"); }

    static class Child extends Parent implements NoDefaults, AboveDefaults, MoreDefaults {
        static final int CONSTANT = 7;
        static { note("Child"); }
    }

    static class ByCall { static { note("ByCall"); } static void call(int argument) {} }
    static class ByStore { static int field = note("ByStore"); }
    static class ByName { static { note("ByName"); } }
    static class ByNew { static { note("ByNew"); } ByNew(int argument) {} }

    static class Chicken { static int value = Egg.value + 1; }
    static class Egg { static int value = Chicken.value + 10; }

    static class Eager {
        static final Eager INSTANCE = new Eager();
        static int late = 5;
        final int seen = late;
    }

    static class Failing {
        static int field;

        static {
            // These sites are linked while the class is usable, and must check again afterwards.
            for (int i = 0; i < 30_000; i++) useFailing(i % 3);
            if (field > 0) throw new IllegalStateException();
        }

        static int call() { return 1; }
    }

    static Object useFailing(int how) {
        return how == 0 ? (Object) Failing.field++ : how == 1 ? (Object) Failing.call() : new Failing();
    }

    static class ChildOfFailing extends Failing {}

    static class Erring {
        static { if (true) throw new AssertionError(); }
    }

    public static void main(String[] args) throws Exception {
        show("passive uses", Child.CONSTANT, new Child[1], Child.class, (Object) args instanceof Child);
        show("inherited static", Child.inherited);
        new Child();
        show("interface field", AboveDefaults.Y);
        ByCall.call(note("argument of a call"));
        ByStore.field = note("stored value") + 1;
        new ByNew(note("argument of new"));
        Class<?> byName = Class.forName("Initialization$ByName", false, Initialization.class.getClassLoader());
        Class.forName("[LInitialization$ByName;");
        show("loaded", byName.getDeclaredConstructors().length);
        Class.forName(byName.getName());
        show("cycle", Chicken.value, Egg.value, "recursive", Eager.INSTANCE.seen, Eager.late, ByStore.field);

        value("first use", () -> new Failing());
        for (int how : new int[] {0, 1, 2}) value("later use", () -> useFailing(how));
        message("subclass", () -> new ChildOfFailing());
        message("subclass again", () -> new ChildOfFailing());
        try {
            new Failing();
        } catch (NoClassDefFoundError e) {
            show("the cause says where it first failed", e.getCause().getStackTrace()[0]);
        }
        value("an Error is not wrapped", () -> new Erring());
        value("after an Error", () -> new Erring());
    }
}
