// Override: -XX:GCStressInterval=4999
import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.TypeKind.*;
import static java.lang.constant.ConstantDescs.CD_Integer;
import static java.lang.constant.ConstantDescs.CD_Long;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;

import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Random loops over arrays, of the kinds that are unrolled and vectorised, give the same results as on HotSpot.
 * They test their counters first or last, and have accesses in branches.
 * Their arrays overlap, their counters wrap around, their data has NaNs, and in the end they run out of bounds.
 * Arguments, for a longer search: the first seed, and the number of programs.
 */
public class RandomLoops {
    static final List<TypeKind> ELEMENTS = List.of(BYTE, CHAR, SHORT, INT, LONG, FLOAT, DOUBLE);
    static final long[] EDGES = {0, 1, -1, 5, 31, 32, 33, 63, 64, 127, 128, 255, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, 1L << 40};
    static final double[] FLOATING_EDGES = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 3e38};
    static final int MARGIN = 40;

    /** Writes the body of `static long run(int from, int to, int shift, long x, Object[] arrays)`. */
    static class Generator {
        static final MethodTypeDesc TYPE = MethodTypeDesc.of(CD_long, CD_int, CD_int, CD_int, CD_long, CD_Object.arrayType());
        static final int FROM = 0, TO = 1, SHIFT = 2, X = 3, ARRAYS = 5;

        final Random random;
        final CodeBuilder code;
        final TypeKind[] elements;
        final int[] arrays;
        /** What the counter exceeds the index by. */
        final int base;
        final int counter, follower, intSum, longSum;

        Generator(Random random, CodeBuilder code, TypeKind[] elements, int length) {
            this.random = random;
            this.code = code;
            this.elements = elements;
            arrays = Arrays.stream(elements).mapToInt(_ -> code.allocateLocal(REFERENCE)).toArray();
            base = pick(0, 0, 0, Integer.MAX_VALUE - length + MARGIN, Integer.MIN_VALUE - MARGIN);
            counter = code.allocateLocal(INT);
            follower = code.allocateLocal(INT);
            intSum = code.allocateLocal(INT);
            longSum = code.allocateLocal(LONG);
        }

        @SafeVarargs
        final <T> T pick(T... choices) { return choices[random.nextInt(choices.length)]; }

        void operator(TypeKind kind, String name) { code.with(OperatorInstruction.of(Opcode.valueOf(kind.name().charAt(0) + name))); }

        void math(TypeKind kind, String name, int arguments) {
            code.invokestatic(ClassDesc.of("java.lang.Math"), name, MethodTypeDesc.of(kind.upperBound(), Collections.nCopies(arguments, kind.upperBound())));
        }

        void element(int array) {
            code.aload(arrays[array]);
            switch (random.nextInt(8)) {
                case 0 -> code.iload(follower);
                case 1 -> code.iload(SHIFT).iload(counter).iadd().loadConstant(base).isub();
                case 2 -> code.iload(counter).loadConstant(pick(-1, 1, 3, -4, 7, 8, -16, 31, 32) - base).iadd();
                default -> code.iload(counter).loadConstant(base).isub();
            }
        }

        void expression(TypeKind kind, int depth) {
            boolean integral = kind == INT || kind == LONG;
            switch (depth == 0 ? random.nextInt(8) : 6 + random.nextInt(12)) {
                case 0 -> code.loadConstant(EDGES[random.nextInt(EDGES.length)]).conversion(LONG, kind);
                case 1 -> code.lload(X).conversion(LONG, kind);
                case 2 -> code.iload(pick(counter, counter, counter, counter, follower, intSum)).conversion(INT, kind);
                case 3, 4, 5, 6, 7 -> {
                    int array = random.nextInt(arrays.length);
                    element(array);
                    code.arrayLoad(elements[array]).conversion(elements[array].asLoadable(), kind);
                }
                case 8 -> {
                    expression(kind, depth - 1);
                    if (random.nextBoolean()) operator(kind, "NEG");
                    else if (integral && random.nextBoolean()) code.invokestatic(kind == INT ? CD_Integer : CD_Long, "reverse", MethodTypeDesc.of(kind.upperBound(), kind.upperBound()));
                    else math(kind, kind == DOUBLE ? pick("abs", "sqrt") : "abs", 1);
                }
                case 9 -> {
                    int arguments = integral || random.nextBoolean() ? 2 : 3;
                    for (int i = 0; i < arguments; i++) expression(kind, depth - 1);
                    math(kind, arguments == 2 ? pick("min", "max") : "fma", arguments);
                }
                case 10 -> {
                    TypeKind from = pick(elements).asLoadable(), via = pick(BYTE, CHAR, SHORT, INT);
                    expression(from, depth - 1);
                    code.conversion(from, via);
                    if (random.nextBoolean()) code.conversion(INT, kind);
                    else code.i2l().ldc(0xffffffffL).land().conversion(LONG, kind);
                }
                case 11 -> {
                    Label otherwise = code.newLabel(), end = code.newLabel();
                    expression(INT, 0);
                    expression(INT, 0);
                    code.branch(Opcode.valueOf("IF_ICMP" + pick("EQ", "NE", "LT", "LE", "GT", "GE")), otherwise);
                    code.bipush(7);
                    if (random.nextBoolean()) code.iload(counter).ixor();
                    code.goto_(end).labelBinding(otherwise).bipush(-3).labelBinding(end).conversion(INT, kind);
                }
                default -> {
                    String name = integral ? pick("ADD", "ADD", "SUB", "MUL", "AND", "OR", "XOR", "SHL", "SHR", "USHR") : pick("ADD", "SUB", "MUL", "DIV");
                    expression(kind, depth - 1);
                    expression(name.contains("SH") ? INT : kind, depth - 1);
                    operator(kind, name);
                }
            }
        }

        void accumulate(TypeKind kind, int sum) {
            String name = pick("ADD", "ADD", "SUB", "AND", "OR", "XOR", "MUL", "min", "max");
            boolean sumFirst = random.nextInt(3) > 0;
            if (sumFirst) code.loadLocal(kind, sum);
            expression(kind, random.nextInt(2));
            if (!sumFirst) code.loadLocal(kind, sum);
            if (name.startsWith("m")) math(kind, name, 2);
            else operator(kind, name);
            code.storeLocal(kind, sum);
        }

        /** Jumps for some elements, and not for others. */
        void test(Label target) {
            int array = random.nextInt(arrays.length);
            TypeKind kind = elements[array].asLoadable();
            element(array);
            code.arrayLoad(elements[array]);
            expression(kind, 0);
            String relation = pick("EQ", "NE", "LT", "LE", "GT", "GE", "LT", "GE");
            if (kind != INT) operator(kind, kind == LONG ? "CMP" : pick("CMPL", "CMPG"));
            code.branch(Opcode.valueOf((kind == INT ? "IF_ICMP" : "IF") + relation), target);
        }

        void branches(int depth) {
            Label then = code.newLabel(), otherwise = code.newLabel(), end = code.newLabel();
            if (random.nextInt(3) == 0) test(pick(then, otherwise));
            test(otherwise);
            code.labelBinding(then);
            statement(depth);
            code.goto_(end).labelBinding(otherwise);
            if (random.nextBoolean()) statement(depth);
            code.labelBinding(end);
        }

        void statement(int depth) {
            switch (random.nextInt(depth > 0 ? 16 : 12)) {
                case 12, 13, 14, 15 -> branches(depth - 1);
                case 0, 1 -> accumulate(INT, intSum);
                case 2 -> accumulate(LONG, longSum);
                default -> {
                    int array = random.nextInt(arrays.length);
                    element(array);
                    expression(elements[array].asLoadable(), random.nextInt(3));
                    code.conversion(elements[array].asLoadable(), elements[array]).arrayStore(elements[array]);
                }
            }
        }

        void method() {
            for (int i = 0; i < arrays.length; i++) {
                code.aload(ARRAYS).loadConstant(i).aaload().checkcast(elements[i].upperBound().arrayType()).astore(arrays[i]);
            }
            int step = pick(1, 1, 1, 1, 1, 1, 1, 2, -1, -3);
            code.iload(step > 0 ? FROM : TO).loadConstant(base).iadd().istore(counter);
            code.iload(step > 0 ? FROM : TO).iload(SHIFT).isub().istore(follower);
            code.lload(X).l2i().istore(intSum).lload(X).lstore(longSum);
            Label test = code.newBoundLabel(), handler = code.newLabel(), end = code.newLabel();
            boolean testsFirst = random.nextInt(3) > 0, testsOldValue = random.nextInt(3) == 0;
            Opcode leaves = step > 0 ? pick(Opcode.IF_ICMPGE, Opcode.IF_ICMPGT) : pick(Opcode.IF_ICMPLE, Opcode.IF_ICMPLT);
            if (Math.abs(step) == 1 && random.nextInt(5) == 0) leaves = Opcode.IF_ICMPEQ;
            if (testsFirst) code.iload(counter).iload(step > 0 ? TO : FROM).loadConstant(base).iadd().branch(leaves, end);
            // A counter that wraps around must meet a bound.
            element(0);
            code.arrayLoad(elements[0]).conversion(elements[0].asLoadable(), INT).pop();
            for (int count = 1 + random.nextInt(3); count > 0; count--) statement(2);
            if (!testsFirst && testsOldValue) code.iload(counter);
            code.iinc(counter, step).iinc(follower, step);
            if (!testsFirst && !testsOldValue) code.iload(counter);
            if (!testsFirst) code.iload(step > 0 ? TO : FROM).loadConstant(base).iadd().branch(leaves, end);
            code.goto_(test);
            code.labelBinding(handler).exceptionCatch(test, handler, handler, ClassDesc.of("java.lang.RuntimeException")).pop().iinc(intSum, 77);
            code.labelBinding(end).lload(longSum);
            for (int local : new int[] {intSum, counter, follower}) code.ldc(31L).lmul().iload(local).i2l().ladd();
            code.lreturn();
        }
    }

    static Object randomArray(Random random, TypeKind element, int length) {
        Object array = Array.newInstance(Class.forPrimitiveName(element.upperBound().displayName()), length);
        for (int i = 0; i < length; i++) {
            long bits = random.nextInt(4) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextLong() >> random.nextInt(64);
            double real = random.nextInt(12) == 0 ? FLOATING_EDGES[random.nextInt(FLOATING_EDGES.length)] : bits / 7.0;
            switch (array) {
                case byte[] a -> a[i] = (byte) bits;
                case char[] a -> a[i] = (char) bits;
                case short[] a -> a[i] = (short) bits;
                case int[] a -> a[i] = (int) bits;
                case long[] a -> a[i] = bits;
                case float[] a -> a[i] = (float) real;
                default -> ((double[]) array)[i] = real;
            }
        }
        return array;
    }

    static long run(int seed) throws Exception {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L >>> 7);
        TypeKind first = ELEMENTS.get(random.nextInt(7)), second = random.nextInt(3) > 0 ? first : ELEMENTS.get(random.nextInt(7));
        TypeKind[] elements = {first, first, second};
        // Only a long loop is aligned, and has its vectors unrolled.
        int length = random.nextInt(4) == 0 ? 900 : 150;
        long codeSeed = random.nextLong();
        Method entry = new Loader().build("Generated", c -> c.withFlags(ACC_PUBLIC).withMethodBody("run", Generator.TYPE, ACC_PUBLIC | ACC_STATIC,
                code -> new Generator(new Random(codeSeed), code, elements, length).method()))
                .loadClass("Generated").getMethod("run", int.class, int.class, int.class, long.class, Object[].class);
        Object[] originals = Arrays.stream(elements).map(element -> randomArray(random, element, length)).toArray();
        Object[] copies = Arrays.stream(elements).map(element -> randomArray(random, element, length)).toArray();
        long checksum = 0;
        for (int call = 0; call < 24; call++) {
            Object[] arrays = copies.clone();
            for (int i = 0; i < arrays.length; i++) System.arraycopy(originals[i], 0, arrays[i], 0, length);
            if (call % 2 == 1) arrays[1] = arrays[0];
            int from = MARGIN + random.nextInt(4), to = call < 4 ? length - MARGIN - 4 : from + random.nextInt(-2, length - 2 * MARGIN - 6);
            if (call >= 20) to = call == 20 ? length - MARGIN : random.nextInt(length - MARGIN, length + 4);
            if (call == 23) from = random.nextInt(-2, 9);
            checksum = mix(checksum, (long) entry.invoke(null, from, to, random.nextInt(-34, 35) >> random.nextInt(4), random.nextLong(), arrays));
            checksum = mix(checksum, Arrays.deepHashCode(arrays));
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 1 ? Integer.parseInt(args[1]) : 150;
        for (int seed = first; seed < first + count; seed++) show(seed, run(seed));
    }
}
