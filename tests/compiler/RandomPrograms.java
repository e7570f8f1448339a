// Override: -XX:GCStressInterval=4999
import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Throwable;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Methods made of random statements give the same results as on HotSpot. They mix all types, aliased memory,
 * loops, switches, calls, locks and handlers, in combinations that nobody would think to write.
 * Arguments, for a longer search: the first seed, and the number of programs.
 */
public class RandomPrograms {
    public static class Cell {
        public int i;
        public long j;
        public float f;
        public double d;
        public Cell next;

        public int apply(int x) { return i += x; }
    }

    public static class OtherCell extends Cell {
        @Override public int apply(int x) { return next == null ? x / i : (int) (j ^= x); }
    }

    /** Writes the body of `static long mN(int, long, Cell, int[])`, which may call the methods before it. */
    static class Generator {
        static final ClassDesc SELF = ClassDesc.of("Generated"), CELL = Cell.class.describeConstable().get();
        static final MethodTypeDesc TYPE = MethodTypeDesc.of(CD_long, CD_int, CD_long, CELL, CD_int.arrayType());
        static final TypeKind[] NUMBERS = {TypeKind.INT, TypeKind.LONG, TypeKind.INT, TypeKind.FLOAT, TypeKind.LONG, TypeKind.DOUBLE, TypeKind.INT};
        static final long[] CONSTANTS = {0, 1, -1, 2, 3, 7, 8, 31, 64, 255, -128, 1000, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MIN_VALUE};
        static final int ARRAY = 4;

        final Random random;
        final CodeBuilder code;
        final int index;
        final Map<TypeKind, List<Integer>> locals = new TreeMap<>();
        final List<Integer> counters = new ArrayList<>();
        final List<Label> exits = new ArrayList<>();

        Generator(long seed, CodeBuilder code, int index) {
            this.random = new Random(seed * 0x9E3779B97F4A7C15L >>> 7);
            this.code = code;
            this.index = index;
        }

        @SafeVarargs
        final <T> T pick(T... choices) { return choices[random.nextInt(choices.length)]; }

        int local(TypeKind kind) { return locals.get(kind).get(random.nextInt(locals.get(kind).size())); }

        static String field(TypeKind kind) { return kind.upperBound().descriptorString().toLowerCase(); }

        void operator(TypeKind kind, String name) {
            code.with(java.lang.classfile.instruction.OperatorInstruction.of(Opcode.valueOf(kind.name().substring(0, 1).concat(name))));
        }

        void cell() {
            switch (random.nextInt(24)) {
                case 0, 1, 2 -> code.aload(local(TypeKind.REFERENCE)).getfield(CELL, "next", CELL);
                case 3, 4, 5 -> {
                    ClassDesc type = pick(CELL, OtherCell.class.describeConstable().get());
                    code.new_(type).dup().invokespecial(type, INIT_NAME, MTD_void).dup().aload(local(TypeKind.REFERENCE)).putfield(CELL, "next", CELL);
                }
                default -> code.aload(local(TypeKind.REFERENCE));
            }
        }

        /** Pushes the array and an index that is usually within it. */
        void element(int depth) {
            code.aload(ARRAY);
            if (!counters.isEmpty() && random.nextBoolean()) {
                code.iload(counters.getLast()).loadConstant(pick(0, 0, 0, 1, -1)).iadd();
            } else {
                expression(TypeKind.INT, depth);
                code.loadConstant(pick(3, 3, 3, 7)).iand();
            }
        }

        void expression(TypeKind kind, int depth) {
            boolean integral = kind == TypeKind.INT || kind == TypeKind.LONG;
            switch (depth == 0 ? random.nextInt(3) : random.nextInt(14)) {
                case 0, 1 -> code.loadLocal(kind, local(kind));
                case 2 -> code.loadConstant(CONSTANTS[random.nextInt(CONSTANTS.length)]).conversion(TypeKind.LONG, kind);
                case 3, 4, 5, 6 -> {
                    String name = integral ? pick("ADD", "ADD", "SUB", "MUL", "AND", "OR", "XOR", "SHL", "SHR", "USHR", "DIV", "REM") : pick("ADD", "SUB", "MUL", "DIV");
                    expression(kind, depth - 1);
                    expression(name.contains("SH") ? TypeKind.INT : kind, depth - 1);
                    if (integral && name.matches("DIV|REM") && random.nextInt(4) > 0) {
                        code.iconst_1().conversion(TypeKind.INT, kind);
                        operator(kind, "OR");
                    }
                    operator(kind, name);
                }
                case 7 -> {
                    TypeKind from = pick(NUMBERS);
                    expression(from, depth - 1);
                    TypeKind via = pick(kind, kind, TypeKind.BYTE, TypeKind.CHAR, TypeKind.SHORT);
                    code.conversion(from, via).conversion(via.asLoadable(), kind);
                }
                case 8 -> {
                    cell();
                    code.getfield(CELL, field(kind), kind.upperBound());
                }
                case 9 -> {
                    element(depth - 1);
                    code.iaload().conversion(TypeKind.INT, kind);
                }
                case 10 -> either(depth - 1, () -> expression(kind, depth - 1));
                case 11 -> {
                    expression(kind, depth - 1);
                    expression(kind, depth - 1);
                    if (random.nextBoolean()) operator(kind, "NEG");
                    code.invokestatic(ClassDesc.of("java.lang.Math"), pick("min", "max"), MethodTypeDesc.of(kind.upperBound(), kind.upperBound(), kind.upperBound()));
                }
                case 12 -> {
                    cell();
                    expression(TypeKind.INT, depth - 1);
                    code.invokevirtual(CELL, "apply", MethodTypeDesc.of(CD_int, CD_int)).conversion(TypeKind.INT, kind);
                }
                default -> {
                    expression(TypeKind.INT, depth - 1);
                    if (index > 0 && counters.isEmpty()) {
                        expression(TypeKind.LONG, depth - 1);
                        cell();
                        code.aload(ARRAY).invokestatic(SELF, "m" + random.nextInt(index), TYPE).l2i();
                    }
                    code.conversion(TypeKind.INT, kind);
                }
            }
        }

        void maybeJump(int depth, Label target) {
            TypeKind kind = pick(NUMBERS);
            if (random.nextInt(6) == 0) {
                cell();
                switch (random.nextInt(3)) {
                    case 0 -> code.ifnull(target);
                    case 1 -> code.aload(local(TypeKind.REFERENCE)).if_acmpeq(target);
                    default -> code.instanceOf(OtherCell.class.describeConstable().get()).ifeq(target);
                }
                return;
            }
            expression(kind, depth);
            expression(kind, depth);
            if (kind != TypeKind.INT) operator(kind, kind == TypeKind.LONG ? "CMP" : pick("CMPL", "CMPG"));
            code.branch(Opcode.valueOf((kind == TypeKind.INT ? "IF_ICMP" : "IF").concat(pick("EQ", "NE", "LT", "LE", "GT", "GE"))), target);
        }

        void either(int depth, Runnable arm) {
            Label otherwise = code.newLabel(), end = code.newLabel();
            maybeJump(depth, otherwise);
            arm.run();
            code.goto_(end).labelBinding(otherwise);
            arm.run();
            code.labelBinding(end);
        }

        void loop(int depth) {
            int counter = code.allocateLocal(TypeKind.INT);
            Label test = code.newLabel(), next = code.newLabel(), end = code.newLabel();
            boolean upwards = random.nextInt(4) > 0;
            code.loadConstant(upwards ? random.nextInt(2) : 4).istore(counter).labelBinding(test).iload(counter);
            if (!upwards) code.iflt(end);
            else if (random.nextBoolean()) code.aload(ARRAY).arraylength().if_icmpge(end);
            else code.iload(0).bipush(7).iand().if_icmpge(end);
            counters.add(counter);
            exits.addAll(List.of(next, end));
            block(depth);
            exits.subList(exits.size() - 2, exits.size()).clear();
            counters.removeLast();
            code.labelBinding(next).iinc(counter, upwards ? pick(1, 1, 2) : -1).goto_(test).labelBinding(end);
        }

        void choice(int depth) {
            Label end = code.newLabel();
            List<SwitchCase> cases = Stream.of(0, 1, 3).map(key -> SwitchCase.of(key, code.newLabel())).toList();
            expression(TypeKind.INT, 1);
            code.iconst_3().iand();
            if (random.nextBoolean()) code.tableswitch(end, cases);
            else code.lookupswitch(end, cases);
            for (SwitchCase each : cases) {
                code.labelBinding(each.target());
                statement(depth);
                if (random.nextBoolean()) code.goto_(end);
            }
            code.labelBinding(end);
        }

        /** Runs a block, and then `completed` or, with the exception on the stack, `caught`. */
        void guarded(int depth, ClassDesc type, Runnable completed, Runnable caught) {
            Label start = code.newBoundLabel(), handler = code.newLabel(), done = code.newLabel();
            code.nop();
            block(depth);
            Label end = code.newBoundLabel();
            completed.run();
            code.goto_(done).labelBinding(handler).exceptionCatch(start, end, handler, type);
            caught.run();
            code.labelBinding(done);
        }

        void locked(int depth) {
            int lock = code.allocateLocal(TypeKind.REFERENCE);
            List<Label> outer = List.copyOf(exits);
            exits.clear();
            cell();
            code.dup().astore(lock).monitorenter();
            guarded(depth, CD_Throwable, () -> code.aload(lock).monitorexit(), () -> code.aload(lock).monitorexit().athrow());
            exits.addAll(outer);
        }

        void statement(int depth) {
            TypeKind kind = pick(NUMBERS);
            switch (depth == 0 ? random.nextInt(8) : random.nextInt(16)) {
                case 0, 1, 2 -> {
                    expression(kind, 3);
                    code.storeLocal(kind, local(kind));
                }
                case 3 -> {
                    cell();
                    expression(kind, 2);
                    code.putfield(CELL, field(kind), kind.upperBound());
                }
                case 4 -> {
                    element(1);
                    expression(TypeKind.INT, 2);
                    code.iastore();
                }
                case 5 -> {
                    cell();
                    code.astore(local(TypeKind.REFERENCE));
                }
                case 6 -> {
                    cell();
                    cell();
                    code.putfield(CELL, "next", CELL);
                }
                case 7 -> {
                    if (!exits.isEmpty()) maybeJump(1, exits.get(random.nextInt(exits.size())));
                }
                case 8, 9 -> either(1, () -> block(depth - 1));
                case 10, 11 -> loop(depth - 1);
                case 12 -> choice(depth - 1);
                case 13 -> locked(depth - 1);
                default -> guarded(depth - 1, ClassDesc.of("java.lang", pick("RuntimeException", "RuntimeException", "ArithmeticException")), () -> {}, () -> {
                    code.pop();
                    statement(0);
                });
            }
        }

        void block(int depth) {
            for (int count = 1 + random.nextInt(3); count > 0; count--) statement(depth);
        }

        void method() {
            locals.put(TypeKind.REFERENCE, new ArrayList<>(List.of(3, code.allocateLocal(TypeKind.REFERENCE))));
            code.aload(3).astore(locals.get(TypeKind.REFERENCE).getLast());
            locals.put(TypeKind.INT, new ArrayList<>(List.of(0)));
            for (TypeKind kind : NUMBERS) {
                for (int count = 1 + random.nextInt(3); count > 0; count--) {
                    locals.computeIfAbsent(kind, _ -> new ArrayList<>()).add(code.allocateLocal(kind));
                    code.lload(1).loadConstant(random.nextInt(64)).lshr().conversion(TypeKind.LONG, kind).storeLocal(kind, locals.get(kind).getLast());
                }
            }
            for (int count = 0; count < 2; count++) guarded(index, ClassDesc.of("java.lang.RuntimeException"), () -> {}, code::pop);
            block(1);
            code.lconst_0();
            for (TypeKind kind : List.of(TypeKind.INT, TypeKind.LONG, TypeKind.FLOAT, TypeKind.DOUBLE)) {
                for (int slot : locals.get(kind)) {
                    if (random.nextInt(4) > 0) code.ldc(31L).lmul().loadLocal(kind, slot).conversion(kind, TypeKind.LONG).ladd();
                }
            }
            code.lreturn();
        }
    }

    static long run(int seed) throws Exception {
        Method entry = new Loader().build("Generated", c -> {
            for (int i = 0; i < 4; i++) {
                int index = i;
                c.withFlags(ACC_PUBLIC).withMethodBody("m" + i, Generator.TYPE, ACC_PUBLIC | ACC_STATIC, code -> new Generator(4L * seed + index, code, index).method());
            }
        }).loadClass("Generated").getMethod("m3", int.class, long.class, Cell.class, int[].class);
        Random random = new Random(seed);
        long checksum = 0;
        for (int call = 0; call < 40; call++) {
            Cell first = new Cell(), second = call < 20 ? new Cell() : new OtherCell();
            first.next = second;
            second.next = call % 8 == 7 ? null : first;
            int[] array = random.ints(call % 4 == 3 ? 5 : 8, -9, 99).toArray();
            try {
                checksum = mix(checksum, (long) entry.invoke(null, random.nextInt(), random.nextLong(), first, array));
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof RuntimeException)) throw e;
                checksum = mix(checksum, e.getCause().getClass().getName().hashCode());
            }
            for (Cell cell : List.of(first, second)) {
                checksum = mix(checksum, Arrays.hashCode(new long[] {cell.i, cell.j, Float.floatToIntBits(cell.f), Double.doubleToLongBits(cell.d),
                    Arrays.hashCode(array), cell.next == first ? 1 : 0, Thread.holdsLock(cell) ? 1 : 0}));
            }
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 1 ? Integer.parseInt(args[1]) : 60;
        for (int seed = first; seed < first + count; seed++) show(seed, run(seed));
    }
}
