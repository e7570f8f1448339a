// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
import static harness.Show.show;
import static java.lang.constant.ConstantDescs.*;

import harness.Agent;
import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassDefinition;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/**
 * The new version's ldc instructions name constants that come after hundreds of the old version's, so
 * they must grow, and all that follows them must move.
 */
public class RenumberedCode {
    static final ClassDesc SELF = ClassDesc.of("Subject");
    static int computations;

    public static int compute(java.lang.invoke.MethodHandles.Lookup lookup, String name, Class<?> type) {
        return ++computations;
    }

    /** Adds a constant of its own to local 1. */
    static void add(CodeBuilder code, int constant) {
        code.lineNumber(constant % 1000).ldc(code.constantPool().intEntry(constant)).iload(1).iadd().istore(1);
    }

    static void body(CodeBuilder code, int base, int shift) {
        Label loop = code.newLabel(), one = code.newLabel(), two = code.newLabel(), far = code.newLabel();
        Label sparse = code.newLabel(), end = code.newLabel(), fail = code.newLabel();
        code.iconst_0().istore(1).iconst_2().istore(2).labelBinding(loop);
        for (int i = 0; i < shift; i++) add(code, base + i);
        code.iload(0).tableswitch(1, 2, sparse, List.of(SwitchCase.of(1, one), SwitchCase.of(2, two)));
        add(code.labelBinding(one), base + 11);
        add(code.labelBinding(two), base + 12);
        code.branch(Opcode.GOTO_W, end).labelBinding(sparse);
        code.iload(0).lookupswitch(end, List.of(SwitchCase.of(-5, fail), SwitchCase.of(500, far)));
        code.labelBinding(far).trying(
                attempt -> { add(attempt, base + 13); attempt.iconst_1().iconst_0().idiv().istore(1); },
                handlers -> handlers.catching(ClassDesc.of("java.lang.ArithmeticException"), handler -> add(handler.pop(), base + 14)));
        add(code.labelBinding(end), base + 15);
        code.iinc(2, -1).iload(2).ifne(loop);
        code.ldc(DynamicConstantDesc.ofNamed(ofConstantBootstrap(ClassDesc.of("RenumberedCode"), "compute", CD_int), "c", CD_int));
        code.iload(1).iadd().ireturn();
        Label named = code.labelBinding(fail).aconst_null().astore(3).newBoundLabel();
        add(code, base + 16);
        code.aload(3).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).ireturn();
        code.localVariable(3, "text" + base, CD_String, named, code.endLabel());
    }

    static byte[] version(int padding, int base, int shift) {
        return ClassFile.of().build(SELF, type -> {
            for (int i = 0; i < padding; i++) type.constantPool().intEntry(-i);
            type.withFlags(ClassFile.ACC_PUBLIC).withMethodBody("run", MethodTypeDesc.of(CD_int, CD_int),
                    ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> body(code, base, shift));
        });
    }

    static void observe(Class<?> subject) throws Exception {
        for (int key : new int[] {0, 1, 2, 500, -5, 1}) {
            try {
                show(key, subject.getMethod("run", int.class).invoke(null, key));
            } catch (InvocationTargetException e) {
                show(key, e.getCause().getMessage(), e.getCause().getStackTrace()[0].getLineNumber());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?> subject = new Loader().define("Subject", version(300, 1_000_100, 0));
        observe(subject);
        // Each shift leaves the switches with another padding.
        for (int shift = 1; shift <= 4; shift++) {
            Agent.instrumentation().redefineClasses(new ClassDefinition(subject, version(0, 1_000_100 * (shift + 1), shift)));
            observe(subject);
        }
    }
}
