// Options: -esa
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.invoke.MethodType.methodType;

import harness.Loader;
import harness.Show.Expression;
import java.lang.classfile.ClassFile;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/** Every way to name a member against every kind of member, with the JDK's own assertions checking what the VM answers. */
public class MemberResolution {
    public interface Top {
        default String inherited() { return "Top"; }
        String required();
        static String shared() { return "Top.shared"; }
    }

    public interface Middle extends Top {}

    public abstract static class Base implements Middle {
        public static String counter = "counter";
        public final String fixed = "fixed";

        public static String shared() { return "Base.shared"; }
        public final String last() { return "last"; }
        protected String guarded() { return "guarded"; }
        private String own() { return "own"; }
    }

    public static class Leaf extends Base {
        static final Lookup LOOKUP = MethodHandles.lookup();

        @Override public String required() { return "Leaf"; }
        @Override public String toString() { return "a leaf"; }
        @Override public int hashCode() { return 1; }
    }

    static final MethodType TEXT = methodType(String.class);
    static final List<Class<?>> OWNERS = List.of(Top.class, Middle.class, Base.class, Leaf.class);
    static final List<String> METHODS = List.of("inherited", "required", "shared", "last", "guarded", "own", "toString", "<clinit>");

    static void use(String label, Expression find) {
        value(label, () -> {
            MethodHandle handle = (MethodHandle) find.evaluate();
            return List.of(handle.type(), handle.type().parameterCount() == 0 ? handle.invoke() : handle.invoke(new Leaf()));
        });
    }

    static void lookups() {
        Lookup lookup = Leaf.LOOKUP;
        for (Class<?> owner : OWNERS) {
            for (String name : METHODS) {
                show(owner.getSimpleName(), name);
                use("virtual", () -> lookup.findVirtual(owner, name, TEXT));
                if (!name.equals("guarded") && !name.equals("own")) use("public", () -> MethodHandles.publicLookup().findVirtual(owner, name, TEXT));
                use("static", () -> lookup.findStatic(owner, name, TEXT));
                use("reflected", () -> lookup.unreflect(owner.getMethod(name)));
                if (name.equals("required")) continue; // HotSpot finds a stub of its own for an inherited abstract method.
                use("special", () -> lookup.findSpecial(owner, name, TEXT, Leaf.class));
                value("revealed", () -> lookup.revealDirect(lookup.findVirtual(owner, name, TEXT)));
            }
            for (String name : List.of("counter", "fixed")) {
                use("getter", () -> lookup.findGetter(owner, name, String.class));
                use("static getter", () -> lookup.findStaticGetter(owner, name, String.class));
                value("setter", () -> lookup.findSetter(owner, name, String.class));
            }
        }
        value("primitive", () -> lookup.findVirtual(int.class, "toString", TEXT));
        value("array length", () -> lookup.findGetter(int[].class, "length", int.class));
        value("inherited constructor", () -> lookup.findConstructor(Integer.class, methodType(void.class)));
        value("invokeBasic", () -> lookup.findVirtual(MethodHandle.class, "invokeBasic", TEXT));
    }

    static void constant(Kind kind, Class<?> owner, String name, String descriptor) {
        MethodHandleDesc constant = MethodHandleDesc.of(kind, owner.describeConstable().get(), name, descriptor);
        Loader loader = new Loader().build("User", c -> c.withFlags(ClassFile.ACC_PUBLIC).withMethodBody("get",
                MethodTypeDesc.of(ConstantDescs.CD_Object), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> code.ldc(constant).areturn()));
        try {
            show(kind, owner.getSimpleName(), name, loader.loadClass("User").getMethod("get").invoke(null));
        } catch (ReflectiveOperationException e) {
            show(kind, owner.getSimpleName(), name, e.getCause().getClass());
        }
    }

    static void constants() {
        for (Kind kind : List.of(Kind.VIRTUAL, Kind.INTERFACE_VIRTUAL, Kind.STATIC, Kind.INTERFACE_STATIC, Kind.SPECIAL, Kind.INTERFACE_SPECIAL)) {
            for (String name : List.of("inherited", "shared", "own", "missing")) {
                constant(kind, Top.class, name, "()Ljava/lang/String;");
                constant(kind, Base.class, name, "()Ljava/lang/String;");
            }
        }
        for (Kind kind : List.of(Kind.GETTER, Kind.SETTER, Kind.STATIC_GETTER, Kind.STATIC_SETTER)) {
            for (String name : List.of("counter", "fixed", "missing")) constant(kind, Base.class, name, "Ljava/lang/String;");
        }
        constant(Kind.VIRTUAL, MethodHandle.class, "invokeExact", "(I)J");
        constant(Kind.VIRTUAL, VarHandle.class, "get", "(I)J");
    }

    public static void main(String[] args) throws Exception {
        lookups();
        constants();
        Object[] receivers = {MethodHandles.zero(int.class), MethodHandles.arrayElementVarHandle(int[].class)};
        for (Object receiver : receivers) {
            try {
                (receiver instanceof VarHandle ? VarHandle.class.getMethod("get", Object[].class) : MethodHandle.class.getMethod("invoke", Object[].class))
                        .invoke(receiver, (Object) new Object[0]);
            } catch (InvocationTargetException e) {
                show(e.getCause());
            }
        }
    }
}
