import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_long;

import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.constant.ConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Operations with a constant operand, which a compiler rewrites, agree with the general instruction. */
public class ConstantOperands {
    static final long[] CONSTANTS = {0, 1, -1, 2, -2, 3, 5, 7, -7, 8, -8, 9, 10, 31, 32, 33, 64, 255, 641, 1000, 65535, 1 << 30, Integer.MAX_VALUE,
        Integer.MIN_VALUE, 1L << 31, 0xFFFFFFFFL, 1L << 32, 1_000_000_007L * 13, Long.MAX_VALUE, Long.MIN_VALUE};

    /** Emits `checksum = checksum * 31 + (x OP constant)`, and then with the operands the other way round. */
    static void emit(CodeBuilder code, Opcode opcode, long constant) {
        boolean wide = opcode.name().startsWith("L"), shift = opcode.name().contains("SH");
        boolean divides = opcode.name().contains("DIV") || opcode.name().contains("REM");
        for (boolean constantFirst : new boolean[] {false, true}) {
            if (divides && !constantFirst && (wide ? constant : (int) constant) == 0) continue;
            code.ldc(31L).lmul();
            for (boolean second : new boolean[] {false, true}) {
                boolean isLong = wide && !(shift && second);
                if (second != constantFirst) {
                    code.loadConstant(isLong ? (ConstantDesc) constant : (ConstantDesc) (int) constant);
                } else {
                    code.lload(0);
                    if (divides && second) code.lconst_1().lor();
                    if (!isLong) code.l2i();
                }
            }
            code.with(java.lang.classfile.instruction.OperatorInstruction.of(opcode));
            if (!wide || opcode == Opcode.LCMP) code.i2l();
            code.ladd();
        }
    }

    public static void main(String[] args) throws Exception {
        List<Opcode> opcodes = new ArrayList<>(List.of(Opcode.LCMP));
        for (String name : List.of("ADD", "SUB", "MUL", "DIV", "REM", "AND", "OR", "XOR", "SHL", "SHR", "USHR")) {
            opcodes.add(Opcode.valueOf("I".concat(name)));
            opcodes.add(Opcode.valueOf("L".concat(name)));
        }
        Class<?> generated = new Loader().build("Generated", c -> opcodes.forEach(opcode -> c.withFlags(ACC_PUBLIC)
                .withMethodBody(opcode.name(), MethodTypeDesc.of(CD_long, CD_long), ACC_PUBLIC | ACC_STATIC, code -> {
                    code.lconst_0();
                    for (long constant : CONSTANTS) emit(code, opcode, constant);
                    code.lreturn();
                }))).loadClass("Generated");
        for (Opcode opcode : opcodes) {
            Method method = generated.getMethod(opcode.name(), long.class);
            Random random = new Random(1);
            long checksum = 0;
            for (long constant : CONSTANTS) {
                for (long x : new long[] {constant - 1, constant, constant + 1, -constant, random.nextLong(), random.nextInt()}) {
                    checksum = mix(checksum, (long) method.invoke(null, x));
                }
            }
            show(opcode, checksum);
        }
    }
}
