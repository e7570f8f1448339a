import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_int;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.Random;

/**
 * Random methods with nested subroutines, whose locals hold arrays for some callers and ints for others. They allocate
 * all the time, so a collection may find them anywhere.
 */
public class RandomSubroutines {
    static final ClassFile WRITER = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    static final int ARGUMENT = 0, SUM = 1, LEVELS = 4, PER_LEVEL = 3;

    /** The code of one level owns some locals, and calls the subroutine of the next level, which leaves those alone. */
    record Level(CodeBuilder c, Random random, Label[] entries, int level, boolean[] holdsArray) {
        int local(int i) { return 2 + level * (PER_LEVEL + 1) + i; }

        void add() { c.iload(SUM).bipush(31).imul().iadd().istore(SUM); }

        void store(int i) {
            c.bipush(1 + random.nextInt(100));
            if (holdsArray[i]) c.newarray(TypeKind.INT).astore(local(i)); else c.istore(local(i));
        }

        void use(int i) {
            if (holdsArray[i]) c.aload(local(i)).arraylength(); else c.iload(local(i));
            add();
        }

        CodeBuilder bit() { return c.iload(ARGUMENT).loadConstant(1 << random.nextInt(4)).iand(); }

        void call() {
            if (level + 1 < LEVELS) c.with(JsrInstruction.of(entries[level + 1]));
        }

        void step() {
            int i = random.nextInt(PER_LEVEL);
            switch (random.nextInt(6)) {
                case 0, 1 -> {
                    holdsArray[i] = random.nextBoolean();
                    store(i);
                }
                case 2 -> call();
                case 3 -> use(i);
                case 4 -> {
                    Label skip = c.newLabel();
                    bit().ifeq(skip);
                    store(i);
                    call();
                    c.labelBinding(skip);
                }
                default -> {
                    Label start = c.newBoundLabel(), handler = c.newLabel(), done = c.newLabel();
                    c.bipush(99);
                    bit().idiv();
                    add();
                    c.goto_(done).labelBinding(handler).pop().exceptionCatchAll(start, handler, handler);
                    call();
                    use(i);
                    c.labelBinding(done);
                }
            }
        }

        void emit() {
            if (level > 0) c.labelBinding(entries[level]).astore(local(PER_LEVEL));
            for (int i = 0; i < PER_LEVEL; i++) store(i);
            for (int n = 0; n < 8; n++) step();
            for (int i = 0; i < PER_LEVEL; i++) use(i);
            if (level > 0) c.with(RetInstruction.of(local(PER_LEVEL))); else c.iload(SUM).ireturn();
        }
    }

    static void generate(CodeBuilder c, Random random) {
        Label[] entries = new Label[LEVELS];
        for (int level = 0; level < LEVELS; level++) entries[level] = c.newLabel();
        c.iconst_0().istore(SUM);
        for (int level = 0; level < LEVELS; level++) new Level(c, random, entries, level, new boolean[PER_LEVEL]).emit();
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int program = 0; program < 60; program++) {
            byte[] bytes = WRITER.build(ClassDesc.of("Generated"), c -> c.withVersion(49, 0).withFlags(ACC_PUBLIC)
                    .withMethodBody("run", MethodTypeDesc.of(CD_int, CD_int), ACC_PUBLIC | ACC_STATIC, code -> generate(code, random)));
            Method run = new Loader().define("Generated", bytes).getMethod("run", int.class);
            long checksum = 0;
            for (int argument = 0; argument < 16; argument++) checksum = mix(checksum, (int) run.invoke(null, argument));
            show(program, checksum);
        }
    }
}
