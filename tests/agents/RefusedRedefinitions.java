// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
import static harness.Show.message;
import static harness.Show.show;

import harness.Agent;
import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.Arrays;
import java.util.List;

/** What a redefinition may not change, and that a refused one changes nothing. */
public class RefusedRedefinitions {
    static class Fixed { int a, b; int get() { return 1; } void other() {} }
    static class Fixed_Fine { int a, b; int get() { return 2; } void other() {} }
    static class Fixed_MoreFields { int a, b, c; int get() { return 2; } void other() {} }
    static class Fixed_FewerFields { int a; int get() { return 2; } void other() {} }
    static class Fixed_FieldOrder { int b, a; int get() { return 2; } void other() {} }
    static class Fixed_FieldType { int a; float b; int get() { return 2; } void other() {} }
    static class Fixed_FieldFlags { volatile int a, b; int get() { return 2; } void other() {} }
    static class Fixed_MoreMethods { int a, b; int get() { return 2; } void other() {} private static void more() {} }
    static class Fixed_FewerMethods { int a, b; int get() { return 2; } }
    static class Fixed_MethodFlags { int a, b; synchronized int get() { return 2; } void other() {} }
    static class Fixed_Superclass extends Thread { int a, b; int get() { return 2; } void other() {} }
    static class Fixed_Interface implements Cloneable { int a, b; int get() { return 2; } void other() {} }
    static final class Fixed_Final { int a, b; int get() { return 2; } void other() {} }
    static sealed class Fixed_Sealed { int a, b; int get() { return 2; } void other() {} }
    static final class Permitted extends Fixed_Sealed {}

    static class Partner { static int get() { return 1; } }
    static class Partner_Fine { static int get() { return 2; } }

    static class Broken { static int value = 1 / Integer.parseInt("0"); }

    static Instrumentation instrumentation;

    static void attempt(String label, byte[] classFile) {
        message(label, () -> instrumentation.redefineClasses(
                Agent.version(Partner.class, "Fine"), new ClassDefinition(Fixed.class, classFile)));
        show(new Fixed().get(), Partner.get());
    }

    static byte[] edited(byte[] classFile, ClassTransform edit) {
        ClassFile files = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
        return files.transformClass(files.parse(classFile), edit);
    }

    public static void main(String[] args) throws Exception {
        instrumentation = Agent.instrumentation();
        for (String change : List.of("MoreFields", "FewerFields", "FieldOrder", "FieldType", "FieldFlags", "MoreMethods",
                "FewerMethods", "MethodFlags", "Superclass", "Interface", "Final", "Sealed")) {
            attempt(change, Agent.version(Fixed.class, change).getDefinitionClassFile());
        }
        byte[] fine = Agent.version(Fixed.class, "Fine").getDefinitionClassFile();
        attempt("another class", Loader.classFile(Partner.class.getName()));
        attempt("truncated", Arrays.copyOf(fine, fine.length - 1));
        attempt("empty", new byte[0]);
        byte[] future = fine.clone();
        future[7] = 99;
        attempt("future", future);
        attempt("no nest", edited(fine, ClassTransform.dropping(element -> element instanceof NestHostAttribute)));
        attempt("unverifiable", edited(fine, ClassTransform.transformingMethods(
                method -> method.methodName().equalsString("get"),
                (method, element) -> {
                    if (element instanceof CodeModel) method.withCode(code -> code.aload(0).ireturn());
                })));
        attempt("fine", fine);

        Runnable lambda = () -> {};
        for (Class<?> type : List.of(int.class, int[].class, Fixed[].class, lambda.getClass())) {
            show("modifiable", instrumentation.isModifiableClass(type));
            message("retransform", () -> instrumentation.retransformClasses(type));
            message("redefine", () -> instrumentation.redefineClasses(new ClassDefinition(type, fine)));
        }
        show("modifiable", instrumentation.isModifiableClass(Object.class), instrumentation.isModifiableClass(Runnable.class));
        harness.Show.value("initialise", () -> Broken.value);
        message("retransform a failed class", () -> instrumentation.retransformClasses(Broken.class));
    }
}
