// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
import static harness.Show.show;
import static harness.Show.value;

import harness.Agent;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.reflect.AccessFlag;

/** JNI finds native methods behind transformers' prefixes, and a jmethodID outlives a redefinition. */
public class WrappedNatives {
    static class Wrapped {
        static native int byName();
        static native int registered();
        static native int missing();
    }

    static class Callee { static int get() { return 1; } }
    static class Callee_2 { static int get() { return 2; } }

    static native void register(Class<?> wrapped);
    /** Looks the method up only the first time. */
    static native int callGet(Class<?> callee);

    /** Each native method gets the prefix, and a wrapper that appends a digit to its result. */
    static byte[] wrap(byte[] classFile, String prefix, int digit) {
        ClassModel model = ClassFile.of().parse(classFile);
        return ClassFile.of().transformClass(model, (type, element) -> {
            if (element instanceof MethodModel method && method.flags().has(AccessFlag.NATIVE)) {
                String inner = prefix + method.methodName();
                type.withMethod(inner, method.methodTypeSymbol(), method.flags().flagsMask(), body -> {});
                type.withMethodBody(method.methodName(), method.methodType(), ClassFile.ACC_STATIC, code -> code
                        .invokestatic(model.thisClass().asSymbol(), inner, method.methodTypeSymbol())
                        .bipush(10).imul().bipush(digit).iadd().ireturn());
            } else {
                type.with(element);
            }
        });
    }

    static void addWrapper(String prefix, int digit, boolean canRetransform) throws Exception {
        Agent.instrumentation().setNativeMethodPrefix(Agent.addTransformer(canRetransform,
                (name, redefined, classFile) -> "WrappedNatives$Wrapped".equals(name) ? wrap(classFile, prefix, digit) : null), prefix);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("agentstest");
        addWrapper("$first$", 1, false);
        addWrapper("second_", 2, true);
        register(Wrapped.class);
        show(Wrapped.byName(), Wrapped.registered());
        value("missing", Wrapped::missing);

        show(callGet(Callee.class));
        Agent.redefine(Callee.class, "2");
        show(callGet(Callee.class));
    }
}
