// Runs: 3
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SwitchPoint;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Method handles of every kind, their invocation and conversion, and the combinators. */
public class Handles {
    interface Named {
        default String name() { return "default"; }
        private String secret() { return "secret"; }
        static int version() { return 3; }
    }

    static class Base implements Named {
        static long total;
        double weight;

        Base() {}
        Base(double weight) { this.weight = weight; }
        String who() { return "base"; }
    }

    static class Derived extends Base {
        static final Lookup LOOKUP = MethodHandles.lookup();

        @Override String who() { return "derived"; }
        @Override public String name() { return "overridden"; }
    }

    static class Late {
        static { show("Late is initialised"); }
        static int call() { return 1; }
    }

    static final Lookup LOOKUP = MethodHandles.lookup();

    static int add(int a, int b) { return a + b; }
    static boolean isEven(int a) { return a % 2 == 0; }
    static int fail(int a) throws IOException { throw new IOException(); }

    static List<Object> many(byte b, long j, float f, double d, Object o, char c, long k, short s, boolean z, double e) {
        return List.of(b, j, f, d, o, c, k, s, z, e);
    }

    static MethodHandle own(String name) throws Exception {
        return LOOKUP.unreflect(Stream.of(Handles.class.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findAny().get());
    }

    static void kinds() throws Throwable {
        MethodType text = methodType(String.class);
        Base base = (Base) LOOKUP.findConstructor(Base.class, methodType(void.class, double.class)).invokeExact(2.5), derived = new Derived();
        MethodHandle[] handles = {LOOKUP.findVirtual(Base.class, "who", text), LOOKUP.findVirtual(Named.class, "name", text),
            LOOKUP.findVirtual(Base.class, "name", text), LOOKUP.findVirtual(Named.class, "secret", text), LOOKUP.findGetter(Base.class, "weight", double.class)};
        for (MethodHandle handle : handles) {
            show(LOOKUP.revealDirect(handle), handle.invoke(base), handle.invoke(derived));
            value("on null", () -> handle.invoke((Base) null));
        }
        show(Derived.LOOKUP.findSpecial(Base.class, "who", text, Derived.class).invoke(derived),
                LOOKUP.findStatic(Named.class, "version", methodType(int.class)).invoke(),
                LOOKUP.findVirtual(Named.class, "equals", methodType(boolean.class, Object.class)).invoke(base, base),
                LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {4}));
        LOOKUP.findSetter(Base.class, "weight", double.class).invokeExact(base, -1.0);
        LOOKUP.findStaticSetter(Derived.class, "total", long.class).invokeExact(1L << 40);
        show(base.weight, (long) LOOKUP.findStaticGetter(Base.class, "total", long.class).invokeExact());

        MethodHandle late = LOOKUP.findStatic(Late.class, "call", methodType(int.class));
        show("found");
        show(late.invoke());
        show(LOOKUP.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("Handles"));
        value("no method", () -> LOOKUP.findVirtual(Base.class, "missing", text));
        value("no field", () -> LOOKUP.findGetter(Base.class, "weight", int.class));
        value("not static", () -> LOOKUP.findStatic(Base.class, "who", text));
        value("not a static field", () -> LOOKUP.findStaticGetter(Base.class, "weight", double.class));
        value("private", () -> LOOKUP.findGetter(String.class, "hash", int.class));
        value("abstract class", () -> LOOKUP.findConstructor(Number.class, methodType(void.class)).invoke());
    }

    static void invocation() throws Throwable {
        MethodHandle add = own("add"), many = own("many"), none = null;
        show((int) add.invokeExact(1, 2), (long) add.invoke((byte) 1, Integer.valueOf(2)), add.invokeWithArguments(3, 4));
        show((List<?>) many.invokeExact((byte) -1, 2L, 3f, 4d, (Object) "5", '6', 7L, (short) -8, true, 10d));
        show(MethodHandles.insertArguments(many, 1, 2L, 3f, 4d).invoke((byte) 1, "5", '6', 7, (byte) 8, false, 10f));
        value("inexact", () -> (long) add.invokeExact(1, 2));
        value("unconvertible", () -> add.invoke((Object) "1", 2));
        value("null handle", () -> (int) none.invokeExact());
        value("by reflection", () -> MethodHandle.class.getMethod("invokeExact", Object[].class).invoke(add, (Object) new Object[] {1, 2}));
        MethodHandle asList = LOOKUP.findStatic(Arrays.class, "asList", methodType(List.class, Object[].class));
        show(asList.invoke(1, "two", 3.0), asList.invokeWithArguments(IntStream.range(0, 250).boxed().toList()).hashCode());
    }

    static void combinators() throws Throwable {
        MethodHandle add = own("add"), increment = MethodHandles.insertArguments(add, 0, 1), same = MethodHandles.identity(int.class);
        MethodHandle[] handles = {
            MethodHandles.guardWithTest(own("isEven"), increment, same),
            MethodHandles.foldArguments(add, increment),
            MethodHandles.filterReturnValue(increment, increment),
            MethodHandles.permuteArguments(add, same.type(), 0, 0),
            MethodHandles.catchException(own("fail"), IOException.class, MethodHandles.dropArguments(increment, 0, IOException.class)),
            MethodHandles.tryFinally(increment, MethodHandles.dropArguments(add, 0, Throwable.class)),
            MethodHandles.countedLoop(same, same, MethodHandles.dropArguments(add, 2, int.class)),
            MethodHandles.tableSwitch(increment, same, same, same),
            MethodHandles.exactInvoker(same.type()).bindTo(increment),
            own("fail"),
        };
        for (MethodHandle handle : handles) {
            value("combined", () -> {
                int sum = 0;
                for (int i = 0; i < 200; i++) sum += (int) handle.invokeExact(i); // Enough to get a form of its own.
                return sum;
            });
        }
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(increment, same);
        show(guarded.invoke(1));
        SwitchPoint.invalidateAll(new SwitchPoint[] {point});
        show(guarded.invoke(1), MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, add).applyAsInt(4, 5));
    }

    public static void main(String[] args) throws Throwable {
        kinds();
        invocation();
        combinators();
    }
}
