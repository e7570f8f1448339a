// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// Override: -XX:GCStressInterval=9999
// Options: -Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1
// Without the second, HotSpot sometimes goes on calling the old code through a hot method handle.
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.invoke.MethodType.methodType;

import harness.Agent;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;

/** Every way of calling a method reaches its new code, however hot the caller was. */
public class RedefinedCalls {
    interface Shape {
        int sides();

        default int corners() { return 1; }
    }

    interface Shape_2 {
        int sides();

        default int corners() { return 20; }
    }

    static class Base implements Shape {
        static int statics = 7;
        int field;

        Base() { field = 1; }
        static int constant() { return 1; }
        public int sides() { return hidden(); }
        int virtual() { return 1; }
        private int hidden() { return 1; }
        synchronized int locked() { return 1; }
        IntSupplier lambda() { return () -> 1; }
        native int wasNative();
        int becomesNative() { return 1; }
    }

    /** Its methods are in another order, and its initialiser does not run. */
    static class Base_2 implements Shape {
        static int statics = 8;
        int field;

        int becomesNative() { return 2; }
        int wasNative() { return 2; }
        IntSupplier lambda() { return () -> 2; }
        synchronized int locked() { return Thread.holdsLock(this) ? 2 : -1; }
        private int hidden() { return "two".length() - 1; }
        int virtual() { return (int) 2e100 / 1_000_000_000; }
        public int sides() { return hidden(); }
        static int constant() { return statics - 5; }
        Base_2() { field = 2; }
    }

    static class Base_3 implements Shape {
        static int statics = 9;
        int field;

        Base_3() { field = 3; }
        static int constant() { return 3; }
        public int sides() { return 3; }
        int virtual() { return 3; }
        private int hidden() { return 3; }
        synchronized int locked() { return 3; }
        IntSupplier lambda() { return () -> 3; }
        int wasNative() { return 3; }
        native int becomesNative();
    }

    static class Heir extends Base {}

    static class Caller extends Base {
        @Override
        int virtual() { return 100 * super.virtual(); }
    }

    static final Base[] OBJECTS = {new Base(), new Heir(), new Caller()};
    static final IntSupplier EARLY_LAMBDA = OBJECTS[0].lambda();
    static final MethodHandle STATIC, VIRTUAL, INTERFACE;
    static final Method REFLECTED;

    static {
        try {
            STATIC = MethodHandles.lookup().findStatic(Base.class, "constant", methodType(int.class));
            VIRTUAL = MethodHandles.lookup().findVirtual(Base.class, "virtual", methodType(int.class));
            INTERFACE = MethodHandles.lookup().findVirtual(Shape.class, "corners", methodType(int.class));
            REFLECTED = Base.class.getDeclaredMethod("virtual");
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int[] callAll(Base base, Shape shape) throws Throwable {
        return new int[] {
            Base.constant(), base.virtual(), shape.sides(), shape.corners(), base.locked(), new Heir().field,
            EARLY_LAMBDA.getAsInt(), base.lambda().getAsInt(), (int) STATIC.invokeExact(),
            (int) VIRTUAL.invokeExact(base), (int) INTERFACE.invokeExact(shape), (int) REFLECTED.invoke(base)
        };
    }

    static void observe(String label) throws Throwable {
        for (Base object : OBJECTS) show(label, callAll(object, object));
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            for (int result : callAll(OBJECTS[i % 2], OBJECTS[i % 3])) sum += result;
        }
        show(label, sum, Base.statics, OBJECTS[0].field);
        value("wasNative", OBJECTS[0]::wasNative);
        value("becomesNative", OBJECTS[0]::becomesNative);
    }

    public static void main(String[] args) throws Throwable {
        observe("first");
        Agent.redefine(Base.class, "2");
        observe("second");
        Agent.instrumentation().redefineClasses(Agent.version(Base.class, "3"), Agent.version(Shape.class, "2"));
        observe("third");
        Agent.instrumentation().redefineClasses(Agent.version(Base.class, "2"), Agent.version(Base.class, ""));
        observe("first again");
    }
}
