import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.invoke.MethodType.methodType;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** Hidden classes: their names, nests, class data, final fields and frames. */
public class HiddenClasses {
    private static int secret = 7;

    /** A template: only hidden copies of it run. */
    public static class Probe implements Callable<Object> {
        static { show("initialising a probe"); }

        final int fixed = Integer.parseInt("1");

        @Override
        public Object call() throws Exception {
            Probe self = new Probe();
            Object data = MethodHandles.classData(MethodHandles.lookup(), "_", Object.class);
            return Arrays.asList(self.getClass() == getClass(), Probe.class.isHidden(), data, new Throwable().getStackTrace()[0].getMethodName());
        }
    }

    static final byte[] PEEKER = ClassFile.of().build(ClassDesc.of("Peeker"), c -> c
            .withMethodBody("peek", MethodTypeDesc.of(CD_int), ACC_STATIC,
                    code -> code.getstatic(ClassDesc.of("HiddenClasses"), "secret", CD_int).ireturn()));

    static int peek(Lookup hidden) throws Throwable {
        return (int) hidden.findStatic(hidden.lookupClass(), "peek", methodType(int.class)).invokeExact();
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = MethodHandles.lookup();
        byte[] probe = Loader.classFile("HiddenClasses$Probe");
        Class<?> lazy = lookup.defineHiddenClass(probe, false).lookupClass();
        show("defined");
        Class<?> eager = lookup.defineHiddenClassWithClassData(probe, "data", true).lookupClass();
        for (Class<?> c : List.of(lazy, eager)) {
            show(c.isHidden(), c.getName().replaceAll("/.+", "/SUFFIX"), c.descriptorString().replaceAll("\\..+;", ".SUFFIX;"),
                    c.arrayType().getName().replaceAll("/.+;", "/SUFFIX;"), c.getCanonicalName(), c.getNestHost() == c, c.arrayType().isHidden());
            Callable<?> instance = (Callable<?>) c.getConstructor().newInstance();
            show(instance.call());
            value("by name", () -> Class.forName(c.getName()));
            Field fixed = c.getDeclaredField("fixed");
            fixed.setAccessible(true);
            effect("final field", () -> fixed.setInt(instance, 2));
        }
        show("distinct", lazy != eager, !lazy.getName().equals(eager.getName()));

        Lookup mate = lookup.defineHiddenClass(PEEKER, true, Lookup.ClassOption.NESTMATE, Lookup.ClassOption.STRONG);
        show(mate.lookupClass().getNestHost(), List.of(HiddenClasses.class.getNestMembers()).contains(mate.lookupClass()));
        value("nestmate", () -> peek(mate));
        value("nestmate of a nestmate", () -> peek(mate.defineHiddenClass(PEEKER, true, Lookup.ClassOption.NESTMATE)));
        value("stranger", () -> peek(lookup.defineHiddenClass(PEEKER, true)));
        value("other package", () -> lookup.defineHiddenClass(Loader.classFile("harness.Show"), false));
        value("not hidden", () -> lookup.defineClass(PEEKER));
        value("not hidden, twice", () -> lookup.defineClass(PEEKER));
    }
}
