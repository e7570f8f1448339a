import static harness.Show.show;
import static harness.Show.value;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_char;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_short;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Consumer;

/** Instructions and shapes of code that javac never or seldom emits. */
public class RareBytecodes {
    static final ClassDesc SELF = ClassDesc.of("Generated");

    /** Runs `body` as `static RESULT run(int)`, in a class of the given version, for a few arguments. */
    static void run(String label, int version, ClassDesc result, Consumer<CodeBuilder> body) throws Exception {
        Method method = new Loader().build("Generated", c -> c.withVersion(version, 0).withFlags(ACC_PUBLIC)
                .withField("flag", CD_boolean, ACC_STATIC)
                .withField("small", CD_byte, ACC_STATIC)
                .withMethodBody("run", MethodTypeDesc.of(result, CD_int), ACC_PUBLIC | ACC_STATIC, body)
                .withMethodBody("widened", MethodTypeDesc.of(CD_int, CD_int), ACC_PUBLIC | ACC_STATIC, code -> code
                        .iload(0).invokestatic(SELF, "run", MethodTypeDesc.of(result, CD_int)).ireturn()))
                .loadClass("Generated").getMethod("widened", int.class);
        for (int argument : new int[] {0, 3, 0x18182}) value(label, () -> method.invoke(null, argument));
    }

    static void run(String label, Consumer<CodeBuilder> body) throws Exception {
        run(label, 69, CD_int, body);
    }

    /** Pushes 1, 2, 3 and the argument, shuffles them, and returns the stack as decimal digits. */
    static void shuffle(String label, int depthAfter, Consumer<CodeBuilder> instruction) throws Exception {
        run(label, code -> {
            instruction.accept(code.iconst_1().iconst_2().iconst_3().iload(0).nop());
            for (int i = 1; i < depthAfter; i++) code.bipush(10).imul().iadd();
            code.ireturn();
        });
    }

    static void stack() throws Exception {
        shuffle("pop2", 2, CodeBuilder::pop2);
        shuffle("swap", 4, CodeBuilder::swap);
        shuffle("dup_x1", 5, CodeBuilder::dup_x1);
        shuffle("dup_x2", 5, CodeBuilder::dup_x2);
        shuffle("dup2", 6, CodeBuilder::dup2);
        shuffle("dup2_x1", 6, CodeBuilder::dup2_x1);
        shuffle("dup2_x2", 6, CodeBuilder::dup2_x2);
        run("dup2_x2 of longs", code -> code.ldc(5L << 32).iload(0).i2l().dup2_x2().lsub().lmul().bipush(32).lshr().l2i().ireturn());
        run("dup_x2 over a double", code -> code.ldc(2.5).iload(0).dup_x2().i2d().dmul().d2i().iadd().ireturn());
        run("references under a collection", code -> code.ldc("four").iload(0).newarray(TypeKind.BYTE).iconst_1().dup_x2().pop().swap()
                .invokestatic(ClassDesc.of("java.lang.System"), "gc", MTD_void)
                .invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).swap().arraylength().iadd().iadd().ireturn());
    }

    static void wideForms() throws Exception {
        run("wide locals", code -> code.iload(0).istore(300).iinc(300, -30_000).ldc(7L).lstore(301).ldc(1.5f).fstore(303)
                .ldc(2.5).dstore(304).ldc("text").astore(1000).iload(300).lload(301).l2i().iadd().fload(303).f2d().dload(304).dmul().d2i().iadd()
                .aload(1000).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).iadd().ireturn());
        run("goto_w", code -> {
            Label far = code.newLabel(), back = code.newLabel();
            code.goto_w(far).labelBinding(back).iload(0).ireturn().labelBinding(far);
            for (int i = 0; i < 12_000; i++) code.iinc(0, 1);
            code.goto_w(back);
        });
        run("ldc_w", code -> {
            code.iload(0);
            for (int i = 0; i < 300; i++) code.ldc(100_000 + i).ixor().ldc(0.5f + i).f2i().iadd();
            code.ireturn();
        });
    }

    static void narrowing() throws Exception {
        for (ClassDesc type : List.of(CD_boolean, CD_byte, CD_char, CD_short)) {
            run("return ".concat(type.displayName()), 69, type, code -> code.iload(0).ireturn());
        }
        run("boolean field", code -> code.iload(0).putstatic(SELF, "flag", CD_boolean).getstatic(SELF, "flag", CD_boolean).ireturn());
        run("byte field", code -> code.iload(0).putstatic(SELF, "small", CD_byte).getstatic(SELF, "small", CD_byte).ireturn());
        for (TypeKind kind : List.of(TypeKind.BOOLEAN, TypeKind.BYTE, TypeKind.CHAR, TypeKind.SHORT)) {
            run(kind.name(), code -> code.iconst_1().newarray(kind).dup().iconst_0().iload(0).arrayStore(kind).iconst_0().arrayLoad(kind).ireturn());
        }
        run("fcmpg and dcmpl as values", code -> code.iload(0).i2f().dup().fdiv().fconst_2().fcmpg().bipush(10).imul()
                .iload(0).i2d().dup2().ddiv().dconst_0().dcmpl().iadd().ireturn());
    }

    static void subroutines() throws Exception {
        for (int version : new int[] {45, 49}) {
            // Local 1 is a reference at one call and an int at the other, and the subroutine collects.
            run("jsr", version, CD_int, code -> {
                Label outer = code.newLabel(), inner = code.newLabel();
                code.iconst_5().newarray(TypeKind.INT).astore(1).with(JsrInstruction.of(outer))
                        .aload(1).arraylength().istore(1).with(JsrInstruction.of(Opcode.JSR_W, outer))
                        .iload(0).iload(1).iadd().ireturn()
                        .labelBinding(outer).astore(2).iinc(0, 10).with(JsrInstruction.of(inner)).with(RetInstruction.of(2))
                        .labelBinding(inner).astore(300).iinc(0, 100)
                        .invokestatic(ClassDesc.of("java.lang.System"), "gc", MTD_void).with(RetInstruction.of(300));
            });
        }
    }

    static void controlFlow() throws Exception {
        run("loop with two entries", code -> {
            Label first = code.newLabel(), second = code.newLabel();
            code.iconst_0().istore(1).iload(0).iconst_1().iand().ifne(second)
                    .labelBinding(first).iinc(1, 3)
                    .labelBinding(second).iinc(1, 5).iinc(0, -1).iload(0).ifgt(first).iload(1).ireturn();
        });
        run("loop over a full stack, at offset 0", code -> {
            Label start = code.newBoundLabel(), loop = code.newLabel();
            code.iinc(0, 1).iload(0).iconst_3().iand().ifne(start).ldc("kept").lconst_1()
                    .labelBinding(loop).iload(0).i2l().ladd().iinc(0, -1).iload(0).ifgt(loop)
                    .l2i().swap().invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int)).iadd().ireturn();
        });
        run("switch as a back edge", code -> {
            Label loop = code.newLabel(), done = code.newLabel();
            code.iconst_0().istore(1).labelBinding(loop).iinc(1, 2).iinc(0, -1).iload(0)
                    .lookupswitch(loop, List.of(SwitchCase.of(-1, done))).labelBinding(done).iload(1).ireturn();
        });
        run("handler as a back edge, also fallen into", code -> {
            Label handler = code.newLabel(), end = code.newLabel();
            code.iconst_0().istore(1).aconst_null().labelBinding(handler).pop().iinc(1, 1)
                    .iload(0).iload(1).iconst_4().idiv().idiv().iload(1).iadd().ireturn()
                    .labelBinding(end).exceptionCatchAll(handler, end, handler);
        });
    }

    static void monitors() throws Exception {
        run("exit out of order", code -> code.ldc("a").monitorenter().ldc("b").monitorenter()
                .ldc("a").monitorexit().ldc("b").monitorexit().iload(0).ireturn());
        run("exit without enter", code -> code.ldc("a").monitorexit().iload(0).ireturn());
        run("return while holding", code -> code.ldc("a").monitorenter().iload(0).ireturn());
        run("enter null", code -> code.aconst_null().monitorenter().iload(0).ireturn());
        show("held", Thread.holdsLock("a"), Thread.holdsLock("b"));
    }

    public static void main(String[] args) throws Exception {
        stack();
        wideForms();
        narrowing();
        subroutines();
        controlFlow();
        monitors();
    }
}
