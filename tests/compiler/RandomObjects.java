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
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Random methods that make, link, compare and lock objects give the same results as on HotSpot. The objects escape
 * seldom, or only after the method has been compiled, and their contents, identities and locks are then looked at.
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

    /** Writes the body of `static int run(int x, int rare, Item given)`. */
    static class Generator {
        static final ClassDesc TEST = RandomObjects.class.describeConstable().get();
        static final ClassDesc ITEM = Item.class.describeConstable().get(), BIG = BigItem.class.describeConstable().get();
        static final MethodTypeDesc TYPE = MethodTypeDesc.of(CD_int, CD_int, CD_int, ITEM);
        static final int X = 0, RARE = 1, GIVEN = 2;

        final Random random;
        final CodeBuilder code;
        final int[] items = new int[3];
        int locks;

        Generator(long seed, CodeBuilder code) {
            this.random = new Random(seed * 0x9E3779B97F4A7C15L >>> 7);
            this.code = code;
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

        void statement(int depth) {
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
