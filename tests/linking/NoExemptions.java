// Override: -XX:GCStressInterval=4999
import static harness.Show.effect;
import static harness.Show.value;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** The rules of linking hold for the JDK's classes, and for method handles, as they do for any other. */
public class NoExemptions {
    public interface Measured {
        int size();
    }

    public abstract static class Partial implements Measured {}

    static final String SUBJECT = "javax.security.auth.Subject";

    static ClassBuilder instantiable(ClassBuilder builder, ClassDesc parent) {
        return builder.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(parent).withMethodBody(
                "<init>", MTD_void, ClassFile.ACC_PUBLIC, code -> code.aload(0).invokespecial(parent, "<init>", MTD_void).return_());
    }

    /** It bundles a Subject of its own, and implements an interface of the JDK that names the JDK's. */
    static Loader bundling() {
        return new Loader().build(SUBJECT, c -> instantiable(c, CD_Object)).build("Person", c -> instantiable(c, CD_Object)
                .withInterfaceSymbols(ClassDesc.of("java.security.Principal"))
                .withMethodBody("implies", MethodTypeDesc.of(CD_boolean, ClassDesc.of(SUBJECT)), ClassFile.ACC_PUBLIC,
                        code -> code.iconst_1().ireturn()));
    }

    public static void main(String[] args) throws Throwable {
        Loader late = bundling();
        effect("link, while the JDK's is not loaded", () -> Class.forName("Person", true, late));
        effect("load the JDK's", () -> Class.forName(SUBJECT));
        effect("load its own", () -> Class.forName(SUBJECT, false, late));
        Loader early = bundling();
        effect("load its own first", () -> Class.forName(SUBJECT, false, early));
        effect("link", () -> Class.forName("Person", true, early));

        Partial older = (Partial) new Loader().build("Older", c -> instantiable(c, ClassDesc.of("NoExemptions$Partial"))
                .withMethodBody("size", MethodTypeDesc.of(CD_int), ClassFile.ACC_PROTECTED, code -> code.iconst_3().ireturn()))
                .loadClass("Older").getConstructor().newInstance();
        for (Class<?> named : new Class<?>[] {Partial.class, Measured.class}) {
            value("a protected method, through " + named.getName(),
                    () -> MethodHandles.lookup().findVirtual(named, "size", MethodType.methodType(int.class)).invoke(older));
        }
    }
}
