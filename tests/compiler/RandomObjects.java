// Override: -XX:GCStressInterval=1999
import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.*;

import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Random methods that make, link, compare and lock objects give the same results as on HotSpot. The objects escape
 * seldom, or only after the method has been compiled, and their contents, identities and locks are then looked at.
 * Boxes and optionals meet constants and null where paths merge, and switches follow the branches that chose their key.
 * Arguments, for a longer search: the first seed, and the number of programs.
 */
public class RandomObjects {
    public static class Item {
        public int i;
        public byte b;
        public double d;
        public Item next;
        public int[] pair;

        public Item(int i) { this.i = i; }

        public int weight() { return i + b; }

        public synchronized int bump(int x) { return i += 100 / x; }
    }

    public static class BigItem extends Item {
        public long j;

        public BigItem(int i) { super(i); }

        @Override public int weight() { return (int) (j += i); }
    }

    static final List<Item> escaped = new ArrayList<>();
    static long seen;

    public static void escape(Item item) {
        for (int depth = 0; item != null && depth < 4; depth++, item = item.next) {
            if (!escaped.contains(item)) escaped.add(item);
            for (long value : new long[] {escaped.indexOf(item), item.i, item.b, (long) item.d, Thread.holdsLock(item) ? 1 : 0,
                    item instanceof BigItem big ? big.j : -1, item.pair == null ? -1 : item.pair[0] * 31L + item.pair[1]}) {
                seen = mix(seen, value);
            }
        }
    }

    /** Allocates, so that it may collect, or deoptimise its callers. */
    public static Item fresh(int x) {
        seen += new int[(x & 1023) + 1].length;
        return new Item(x);
    }

    public static final Integer SMALL = 7, LARGE = 70_000;
    public static final Predicate<Integer> ODD = x -> x % 2 != 0;
    public static final Function<Integer, Integer> TRIPLE = x -> 3 * x, SOMETIMES = x -> x % 3 == 0 ? null : x >> 20;
    public static final Function<Integer, Optional<Integer>> POSITIVE = x -> x > 0 ? Optional.of(x - 1) : Optional.empty();

    public static void escapeValue(Object value) { seen = mix(seen, value == null ? -1 : value == Optional.empty() ? -2 : value.hashCode()); }

    /** Writes the body of `static int run(int x, int rare, Item given)`. */
    static class Generator {
        static final ClassDesc TEST = RandomObjects.class.describeConstable().get();
        static final ClassDesc ITEM = Item.class.describeConstable().get(), BIG = BigItem.class.describeConstable().get();
        static final MethodTypeDesc TYPE = MethodTypeDesc.of(CD_int, CD_int, CD_int, ITEM);
        static final ClassDesc OPTIONAL = ClassDesc.of("java.util.Optional");
        static final ClassDesc FUNCTION = ClassDesc.of("java.util.function.Function"), PREDICATE = ClassDesc.of("java.util.function.Predicate");
        static final int X = 0, RARE = 1, GIVEN = 2;

        final Random random;
        final CodeBuilder code;
        final int[] items = new int[3];
        /** Whether this program has boxes, optionals and switches. */
        final boolean merging;
        int box, locks;

        Generator(long seed, CodeBuilder code) {
            this.random = new Random(seed * 0x9E3779B97F4A7C15L >>> 7);
            this.code = code;
            merging = seed % 4 >= 2;
        }

        int local() { return items[random.nextInt(items.length)]; }

        void newItem(int depth) {
            ClassDesc type = random.nextInt(5) == 0 ? BIG : ITEM;
            code.new_(type).dup();
            number(depth);
            code.invokespecial(type, INIT_NAME, MethodTypeDesc.of(CD_void, CD_int));
            if (random.nextInt(3) == 0) {
                code.dup().iconst_2().newarray(TypeKind.INT).dup().loadConstant(random.nextInt(2)).iload(X).iastore().putfield(ITEM, "pair", CD_int.arrayType());
            }
        }

        void item() {
            switch (random.nextInt(24)) {
                case 0 -> code.aload(GIVEN);
                case 1 -> code.iload(X).invokestatic(TEST, "fresh", MethodTypeDesc.of(ITEM, CD_int));
                case 2, 3 -> {
                    Label present = code.newLabel();
                    code.aload(local()).getfield(ITEM, "next", ITEM).dup().ifnonnull(present).pop().aload(local()).labelBinding(present);
                }
                case 4, 5, 6, 7, 8, 9, 10, 11 -> newItem(1);
                default -> code.aload(local());
            }
        }

        void number(int depth) {
            switch (depth == 0 ? 0 : random.nextInt(9)) {
                case 0 -> code.iload(X).loadConstant(random.nextInt(8)).ishr();
                case 1, 2 -> code.aload(local()).getfield(ITEM, "i", CD_int);
                case 3 -> code.aload(local()).getfield(ITEM, "b", CD_byte);
                case 4 -> code.aload(local()).getfield(ITEM, "d", CD_double).d2i();
                case 5 -> code.aload(local()).invokevirtual(ITEM, "weight", MethodTypeDesc.of(CD_int));
                case 6 -> code.aload(local()).iload(RARE).loadConstant(1 << random.nextInt(8)).ixor().iconst_1().ishl().invokevirtual(ITEM, "bump", MethodTypeDesc.of(CD_int, CD_int));
                case 7 -> code.iload(X).invokestatic(TEST, "fresh", MethodTypeDesc.of(ITEM, CD_int)).getfield(ITEM, "i", CD_int);
                default -> {
                    number(depth - 1);
                    code.aload(local()).getfield(ITEM, "i", CD_int).ixor();
                }
            }
        }

        void maybeJump(Label target) {
            switch (random.nextInt(5)) {
                case 0 -> code.aload(local()).aload(local()).if_acmpeq(target);
                case 1 -> code.aload(local()).instanceOf(BIG).ifeq(target);
                default -> {
                    number(1);
                    code.loadConstant(1 << random.nextInt(4)).iand().ifeq(target);
                }
            }
        }

        /** Runs a block, and then `completed` or, with the exception on the stack, `caught`. */
        void guarded(int depth, Runnable completed, Runnable caught) {
            Label start = code.newBoundLabel(), handler = code.newLabel(), done = code.newLabel();
            block(depth);
            Label end = code.newBoundLabel();
            completed.run();
            code.goto_(done).labelBinding(handler).exceptionCatchAll(start, end, handler);
            caught.run();
            code.labelBinding(done);
        }

        /** Pushes what one of two paths makes. The second is sometimes left for compiled code to meet. */
        void either(Runnable first, Runnable second) {
            Label other = code.newLabel(), end = code.newLabel();
            if (random.nextInt(4) == 0) code.iload(RARE).loadConstant(1 << random.nextInt(8)).iand().ifne(other);
            else maybeJump(other);
            first.run();
            code.goto_(end).labelBinding(other);
            second.run();
            code.labelBinding(end);
        }

        /** Pushes an Integer or null. */
        void box(int depth) {
            switch (random.nextInt(depth == 0 ? 6 : 13)) {
                case 0 -> code.aconst_null();
                case 1 -> code.getstatic(TEST, random.nextBoolean() ? "SMALL" : "LARGE", CD_Integer);
                case 2 -> code.aload(box);
                case 3, 4, 5 -> {
                    number(1);
                    if (random.nextBoolean()) code.i2b().iconst_1().ishl(); // Half of these are in the cache of boxes.
                    code.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int));
                }
                case 6, 7, 8 -> {
                    optional(depth);
                    box(0);
                    code.invokevirtual(OPTIONAL, "orElse", MethodTypeDesc.of(CD_Object, CD_Object)).checkcast(CD_Integer);
                }
                default -> either(() -> box(depth - 1), () -> box(depth - 1));
            }
        }

        void optional(int depth) {
            Runnable wrapped = () -> {
                box(depth - 1);
                code.invokestatic(OPTIONAL, "ofNullable", MethodTypeDesc.of(OPTIONAL, CD_Object));
            };
            if (random.nextInt(3) > 0) wrapped.run();
            else either(wrapped, () -> code.invokestatic(OPTIONAL, "empty", MethodTypeDesc.of(OPTIONAL)));
            for (int links = random.nextInt(4); links > 0; links--) {
                switch (random.nextInt(5)) {
                    case 0 -> code.getstatic(TEST, "ODD", PREDICATE).invokevirtual(OPTIONAL, "filter", MethodTypeDesc.of(OPTIONAL, PREDICATE));
                    case 1 -> code.getstatic(TEST, "POSITIVE", FUNCTION).invokevirtual(OPTIONAL, "flatMap", MethodTypeDesc.of(OPTIONAL, FUNCTION));
                    case 2 -> maybeEscapeValue();
                    default -> code.getstatic(TEST, random.nextBoolean() ? "TRIPLE" : "SOMETIMES", FUNCTION).invokevirtual(OPTIONAL, "map", MethodTypeDesc.of(OPTIONAL, FUNCTION));
                }
            }
        }

        void maybeEscapeValue() {
            Label kept = code.newLabel();
            code.iload(RARE).loadConstant(1 << random.nextInt(8)).iand().ifeq(kept);
            code.dup().invokestatic(TEST, "escapeValue", MethodTypeDesc.of(CD_void, CD_Object)).labelBinding(kept);
        }

        void key(int depth) {
            if (depth > 0 && random.nextInt(4) > 0) {
                either(() -> key(depth - 1), () -> key(depth - 1));
            } else if (random.nextInt(5) > 0) {
                code.loadConstant(random.nextInt(-1, 4));
            } else {
                number(1);
                code.iconst_3().iand();
            }
        }

        void merge(int depth) {
            Label other = code.newLabel(), end = code.newLabel();
            switch (random.nextInt(depth == 0 ? 3 : 5)) {
                case 0, 1 -> {
                    box(2);
                    if (random.nextInt(3) == 0) maybeEscapeValue();
                    code.dup().astore(box).ifnull(other);
                    code.aload(box).invokevirtual(CD_Integer, "intValue", MethodTypeDesc.of(CD_int)).iload(X).ixor().istore(X).goto_(end);
                }
                case 2 -> {
                    either(() -> newItem(1), random.nextBoolean() ? code::aconst_null : this::item);
                    int chosen = code.allocateLocal(TypeKind.REFERENCE);
                    code.dup().astore(chosen).ifnull(other).aload(chosen).getfield(ITEM, "i", CD_int).iload(X).iadd().istore(X).goto_(end);
                }
                default -> {
                    key(2);
                    List<SwitchCase> cases = List.of(SwitchCase.of(0, code.newLabel()), SwitchCase.of(1, code.newLabel()), SwitchCase.of(3, code.newLabel()));
                    if (random.nextBoolean()) code.tableswitch(other, cases);
                    else code.lookupswitch(other, cases);
                    for (SwitchCase each : cases) {
                        code.labelBinding(each.target()).iinc(X, each.caseValue() + 2);
                        statement(depth - 1);
                        if (random.nextInt(4) > 0) code.goto_(end);
                    }
                }
            }
            code.labelBinding(other).iinc(X, 11).labelBinding(end);
        }

        void statement(int depth) {
            if (merging && random.nextInt(3) == 0) {
                merge(depth);
                return;
            }
            Label other = code.newLabel(), end = code.newLabel();
            switch (random.nextInt(depth == 0 ? 12 : 19)) {
                case 0, 1 -> {
                    item();
                    code.astore(local());
                }
                case 2 -> {
                    code.aload(local());
                    item();
                    code.putfield(ITEM, "next", ITEM);
                }
                case 3, 4 -> {
                    code.aload(local());
                    number(2);
                    switch (random.nextInt(3)) {
                        case 0 -> code.putfield(ITEM, "i", CD_int);
                        case 1 -> code.putfield(ITEM, "b", CD_byte);
                        default -> code.i2d().putfield(ITEM, "d", CD_double);
                    }
                }
                case 5, 6 -> {
                    number(2);
                    code.iload(X).bipush(31).imul().iadd().istore(X);
                }
                case 7 -> {
                    int item = local();
                    code.aload(item).instanceOf(BIG).ifeq(end).aload(item).checkcast(BIG).iload(X).i2l().putfield(BIG, "j", CD_long);
                }
                case 8 -> {
                    int item = local();
                    code.aload(item).getfield(ITEM, "pair", CD_int.arrayType()).ifnull(end).aload(item).getfield(ITEM, "pair", CD_int.arrayType());
                    code.loadConstant(random.nextInt(2)).dup2().iaload().iload(X).iadd().dup().istore(X).iastore();
                }
                case 9, 10, 11 -> {
                    code.iload(RARE).loadConstant(1 << random.nextInt(8)).iand().ifeq(end).aload(local());
                    if (random.nextInt(3) == 0) code.aload(GIVEN).swap().putfield(ITEM, "next", ITEM);
                    else code.invokestatic(TEST, "escape", MethodTypeDesc.of(CD_void, ITEM));
                    if (locks == 0 && random.nextBoolean()) code.iload(X).ireturn();
                }
                case 12, 13 -> {
                    maybeJump(other);
                    block(depth - 1);
                    code.goto_(end).labelBinding(other);
                    block(depth - 1);
                }
                case 14, 15 -> {
                    int left = code.allocateLocal(TypeKind.INT);
                    code.iload(X).iconst_3().iand().istore(left).labelBinding(other).iload(left).iflt(end);
                    block(depth - 1);
                    code.iinc(left, -1).goto_(other);
                }
                case 16, 17 -> locked(depth - 1);
                default -> guarded(depth - 1, () -> {}, () -> code.pop().iinc(X, 5));
            }
            code.labelBinding(end).nop();
        }

        void locked(int depth) {
            int lock = code.allocateLocal(TypeKind.REFERENCE);
            code.aload(random.nextInt(4) == 0 ? GIVEN : local()).dup().astore(lock).monitorenter();
            locks++;
            guarded(depth, () -> code.aload(lock).monitorexit(), () -> code.aload(lock).monitorexit().athrow());
            locks--;
        }

        void block(int depth) {
            for (int count = 1 + random.nextInt(3); count > 0; count--) statement(depth);
        }

        void method() {
            for (int i = 0; i < items.length; i++) {
                newItem(0);
                code.astore(items[i] = code.allocateLocal(TypeKind.REFERENCE));
            }
            code.aconst_null().astore(box = code.allocateLocal(TypeKind.REFERENCE));
            block(random.nextInt(1, 4));
            number(1);
            code.iload(X).iadd().ireturn();
        }
    }

    static long run(int seed) throws Exception {
        Method entry = new Loader().build("Generated", c -> c.withFlags(ACC_PUBLIC).withMethodBody("run", Generator.TYPE, ACC_PUBLIC | ACC_STATIC,
                code -> new Generator(seed, code).method())).loadClass("Generated").getMethod("run", int.class, int.class, Item.class);
        Random random = new Random(seed);
        // Some paths are left for compiled code to meet first.
        int early = seed % 2 == 0 ? 0 : random.nextInt(256);
        seen = 0;
        for (int call = 0; call < 160; call++) {
            Item given = new Item(call);
            int rare = call % 8 != 0 && call < 130 ? 0 : 1 << random.nextInt(8) & (call < 130 ? early : -1);
            try {
                long result = (int) entry.invoke(null, random.nextInt(), rare, given);
                seen = mix(seen, result);
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof ArithmeticException)) throw e;
                seen++;
            }
            escape(given);
            for (Item item : List.copyOf(escaped)) escape(item);
            escaped.clear();
        }
        return seen;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 1 ? Integer.parseInt(args[1]) : 80;
        for (int seed = first; seed < first + count; seed++) show(seed, run(seed));
    }
}
