import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;

/** A package-private method is overridden only from its own runtime package, or through a method that is. */
public class PackageOverriding {
    static final MethodTypeDesc NAME = MethodTypeDesc.of(CD_String);

    /** Adds a class whose `name()` has the given access and returns the class's name, and whose `call` invokes it. */
    static Loader add(Loader loader, String name, String parent, int access) {
        ClassDesc self = ClassDesc.of(name), superclass = ClassDesc.of(parent);
        return loader.build(name, c -> c.withFlags(ACC_PUBLIC).withSuperclass(superclass)
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(superclass, INIT_NAME, MTD_void).return_())
                .withMethodBody("name", NAME, access, code -> code.ldc(name).areturn())
                .withMethodBody("call", MethodTypeDesc.of(CD_String, self), ACC_PUBLIC | ACC_STATIC,
                        code -> code.aload(0).invokevirtual(self, "name", NAME).areturn()));
    }

    /** Calls `name()` on an instance of the last class, as each of its superclasses sees it. */
    static void callThroughEach(Loader loader, String last) throws Exception {
        Object receiver = loader.loadClass(last).getConstructor().newInstance();
        List<Object> selected = new ArrayList<>();
        for (Class<?> c = receiver.getClass(); c != Object.class; c = c.getSuperclass()) {
            selected.addFirst(c.getMethod("call", c).invoke(null, receiver));
        }
        show(selected);
    }

    public static void main(String[] args) throws Exception {
        int[] accesses = {0, ACC_PUBLIC, ACC_PRIVATE};
        for (String packages : List.of("ppp", "ppq", "pqp", "pqq")) {
            for (int middle : accesses) {
                for (int last : accesses) {
                    String b = packages.substring(1, 2).concat(".B"), c = packages.substring(2).concat(".C");
                    callThroughEach(add(add(add(new Loader(), "p.A", "java.lang.Object", 0), b, "p.A", middle), c, b, last), c);
                }
            }
        }
        Loader parent = add(new Loader(), "p.A", "java.lang.Object", 0);
        callThroughEach(add(new Loader(parent), "p.B", "p.A", 0), "p.B");
    }
}
