// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:TuningDelay=0 -XX:-BackgroundCompilation -XX:ThoroughThreshold=120
// Options: -XX:CompileThreshold=40 -XX:CompileExclude=jdk.internal.classfile.*::*
// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_INTERFACE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.*;

import harness.Loader;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/**
 * Random methods that call one another, and that test, cast, store, copy and lock the objects of a random hierarchy,
 * give the same results as on HotSpot. Each program sees few classes and keys until it has been tuned, and then others.
 * Arguments, for a longer search: the first seed, and the number of programs.
 */
public class RandomCalls {
    public interface Program {
        int run(int x, int key, Object a, Object b, Object[] array);
    }

    public interface Source {
        default int draw(int x) { return x + 1; }
    }

    public static class Base implements Source, Cloneable {
        static int made;

        public final int id = ++made;
        public int count;

        public int weigh(int x) { return x ^ id; }

        public final synchronized int bump(int x) { return count += x + id; }

        public final Object copy() throws CloneNotSupportedException { return clone(); }
    }

    /** Texts of many lengths, in threes: one, its twin, and one that differs in a single place. */
    static final String[] TEXTS = new String[128];

    static {
        for (int i = 0; i < TEXTS.length; i++) {
            char[] chars = new char[i / 3];
            Arrays.fill(chars, 'a');
            if (i % 3 == 2 && i > 2) chars[i * 7 / 5 % chars.length] = i % 9 == 2 ? '\u0100' : '\u00e9';
            TEXTS[i] = new String(chars);
        }
    }

    public static String text(int n) { return TEXTS[n & 127]; }

    public static IntUnaryOperator adding(int n) { return x -> x + n; }

    public static IntUnaryOperator drawing(Object from) { return x -> from instanceof Source source ? source.draw(x) : ~x; }

    public static IntUnaryOperator chaining(IntUnaryOperator first, IntUnaryOperator second) {
        return x -> second.applyAsInt(first.applyAsInt(x));
    }

    public static class Refusal extends IllegalArgumentException {
        Refusal(String message) { super(message); }
    }

    public static int refusing(int x, int key) {
        if ((x & 7) == (key & 7)) throw key < 8 ? new Refusal("low") : new IllegalArgumentException();
        return x >> 1;
    }

    /** Copies a few bytes over themselves. */
    public static int shifting(int x, int key) {
        byte[] bytes = new byte[48];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * x);
        System.arraycopy(bytes, x & 7, bytes, x >> 3 & 7, key * key / 6 + (x >> 6 & 1));
        return Arrays.hashCode(bytes);
    }

    /** VMs differ in which kind of IncompatibleClassChangeError a conflict of default methods is. */
    public static int codeOf(Throwable thrown) {
        if (thrown instanceof Refusal) return thrown.getStackTrace()[0].getLineNumber();
        return thrown instanceof IncompatibleClassChangeError ? 3 : thrown.getClass().getName().hashCode();
    }

    static ClassDesc describe(Class<?> type) { return type.describeConstable().get(); }

    static final ClassDesc TEST = describe(RandomCalls.class), BASE = describe(Base.class), SOURCE = describe(Source.class);
    static final ClassDesc OPERATOR = describe(IntUnaryOperator.class), OBJECTS = CD_Object.arrayType();
    static final MethodTypeDesc INT_TO_INT = MethodTypeDesc.of(CD_int, CD_int);

    static Random randomFor(long seed) { return new Random(seed * 0x9E3779B97F4A7C15L >>> 7); }

    static <T> T pick(Random random, List<T> choices) { return choices.get(random.nextInt(choices.size())); }

    static void addConstructor(ClassBuilder type, ClassDesc parent) {
        type.withSuperclass(parent).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
    }

    /** A hierarchy that is both deep and wide. Some programs in a row share one. */
    static class Family {
        static final int PROGRAMS = 32, INTERFACES = 14, CLASSES = 22;

        final Loader loader = new Loader();
        final List<Class<?>> interfaces = new ArrayList<>(List.of(Source.class));
        final List<Class<?>> classes = new ArrayList<>(List.of(Base.class));
        final List<Class<?>> types = new ArrayList<>(List.of(Object.class, String.class, Comparable.class, Cloneable.class, int[].class, Object[].class));
        final Random random;

        Family(int number) throws Exception {
            random = randomFor(~number);
            for (int i = 0; i < INTERFACES; i++) {
                interfaces.add(loader.build("I" + i, type -> {
                    type.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT).withInterfaceSymbols(someInterfaces(1 + random.nextInt(2)));
                    if (random.nextInt(4) == 0) addMethod(type, "draw");
                }).loadClass("I" + i));
            }
            for (int i = 0; i < CLASSES; i++) {
                classes.add(loader.build("C" + i, type -> {
                    addConstructor(type.withFlags(ACC_PUBLIC), describe(random.nextInt(4) != 0 ? classes.getLast() : pick(random, classes)));
                    type.withInterfaceSymbols(someInterfaces(random.nextInt(3)));
                    if (random.nextInt(4) == 0) addMethod(type, "draw");
                    if (random.nextInt(3) == 0) addMethod(type, "weigh");
                }).loadClass("C" + i));
            }
            types.addAll(interfaces);
            types.addAll(classes);
            for (int i = 0; i < 8; i++) types.add(pick(random, types).arrayType());
        }

        List<ClassDesc> someInterfaces(int count) {
            List<ClassDesc> chosen = new ArrayList<>();
            while (count-- > 0) {
                ClassDesc type = describe(pick(random, interfaces));
                if (!chosen.contains(type)) chosen.add(type);
            }
            return chosen;
        }

        void addMethod(ClassBuilder type, String name) {
            int factor = random.nextInt(1000);
            type.withMethodBody(name, INT_TO_INT, ACC_PUBLIC, code -> code.iload(1).loadConstant(factor).imul().loadConstant(factor).iadd().ireturn());
        }

        Object newObject(Random random) throws Exception {
            return switch (random.nextInt(12)) {
                case 0 -> text(random.nextInt());
                case 1 -> Array.newInstance(pick(random, types), 1);
                default -> pick(random, classes).getConstructor().newInstance();
            };
        }
    }

    /** The arguments that a program gets for a while. */
    record Phase(List<Object> objects, List<Object[]> arrays, List<Integer> keys) {
        static Phase of(Family family, Random random, int variety, boolean hasNull) throws Exception {
            Phase phase = new Phase(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            for (int i = 0; i < variety; i++) {
                phase.objects.add(family.newObject(random));
                phase.keys.add(random.nextInt(16));
            }
            for (int i = 0; i < (variety + 1) / 2; i++) {
                Object element = pick(random, phase.objects);
                Object[] array = (Object[]) Array.newInstance(random.nextBoolean() ? Object.class : family.types.get(supertypeOf(element, family, random)), 4);
                Arrays.fill(array, element);
                phase.arrays.add(array);
            }
            if (hasNull) phase.objects.add(null);
            return phase;
        }
    }

    /** Returns a place in the family's types. */
    static int supertypeOf(Object object, Family family, Random random) {
        int place = random.nextInt(family.types.size());
        while (!family.types.get(place).isInstance(object)) place--;
        return place;
    }

    /** Writes a method with the parameters of `Program.run`. It may call the first `helpers` static ones. */
    static class Generator {
        static final ClassDesc SELF = ClassDesc.of("Generated");
        static final MethodTypeDesc TYPE = MethodTypeDesc.of(CD_int, CD_int, CD_int, CD_Object, CD_Object, OBJECTS);

        final Random random;
        final Family family;
        final Phase first;
        final CodeBuilder code;
        final int helpers, x, key, a, b, array;

        Generator(Random random, Family family, Phase first, CodeBuilder code, int helpers) {
            this.random = random;
            this.family = family;
            this.first = first;
            this.code = code;
            this.helpers = helpers;
            x = code.parameterSlot(0);
            key = x + 1;
            a = x + 2;
            b = x + 3;
            array = x + 4;
        }

        int local() { return random.nextBoolean() ? a : b; }

        /** One that the first objects are likely to have. */
        Class<?> likelyType() { return family.types.get(supertypeOf(pick(random, first.objects), family, random)); }

        Class<?> type() {
            return switch (random.nextInt(3)) {
                case 0 -> likelyType();
                case 1 -> pick(random, first.objects).getClass();
                default -> pick(random, family.types);
            };
        }

        void mirror() {
            switch (random.nextInt(8)) {
                case 0, 1, 2 -> code.loadConstant(describe(type()));
                case 3 -> code.aload(array).invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class));
                default -> classOf(local());
            }
        }

        void classOf(int object) { code.aload(object).invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class)); }

        void index() { code.iload(random.nextBoolean() ? x : key).iconst_3().iand(); }

        void object() {
            switch (random.nextInt(24)) {
                case 0, 1, 2 -> {
                    code.aload(array);
                    index();
                    code.aaload();
                }
                case 3, 4 -> {
                    ClassDesc type = describe(pick(random, family.classes));
                    code.new_(type).dup().invokespecial(type, INIT_NAME, MTD_void);
                }
                case 5 -> code.aload(local()).checkcast(BASE).invokevirtual(BASE, "copy", MethodTypeDesc.of(CD_Object));
                case 6 -> {
                    mirror();
                    code.iconst_1().invokestatic(describe(Array.class), "newInstance", MethodTypeDesc.of(CD_Object, CD_Class, CD_int));
                }
                case 7 -> code.aload(local()).checkcast(describe(likelyType()));
                default -> code.aload(local());
            }
        }

        void operator(int depth) {
            switch (random.nextInt(depth == 0 ? 2 : 3)) {
                case 0 -> code.iload(key).invokestatic(TEST, "adding", MethodTypeDesc.of(OPERATOR, CD_int));
                case 1 -> code.aload(local()).invokestatic(TEST, "drawing", MethodTypeDesc.of(OPERATOR, CD_Object));
                default -> {
                    operator(depth - 1);
                    operator(depth - 1);
                    code.invokestatic(TEST, "chaining", MethodTypeDesc.of(OPERATOR, OPERATOR, OPERATOR));
                }
            }
        }

        void holdsLock(int object) { code.aload(object).invokestatic(describe(Thread.class), "holdsLock", MethodTypeDesc.of(CD_boolean, CD_Object)); }

        /** Something of the object as a `Base` or a `Source`, which it may not be. */
        void member(int object) {
            switch (random.nextInt(8)) {
                case 0, 1 -> code.aload(object).checkcast(SOURCE).iload(x).invokeinterface(SOURCE, "draw", INT_TO_INT);
                case 2 -> code.aload(object).checkcast(BASE).iload(x).invokevirtual(BASE, "draw", INT_TO_INT);
                case 3, 4 -> code.aload(object).checkcast(BASE).iload(x).invokevirtual(BASE, "weigh", INT_TO_INT);
                case 5 -> code.aload(object).checkcast(BASE).iload(key).invokevirtual(BASE, "bump", INT_TO_INT);
                default -> code.aload(object).checkcast(BASE).getfield(BASE, random.nextBoolean() ? "id" : "count", CD_int);
            }
        }

        void callHelper() {
            code.iload(x);
            if (random.nextBoolean()) code.iload(key);
            else code.iload(key).loadConstant(random.nextInt(16)).ixor();
            object();
            object();
            code.aload(array).invokestatic(SELF, "helper" + random.nextInt(helpers), TYPE);
        }

        void number() {
            switch (random.nextInt(helpers == 0 ? 12 : 16)) {
                case 0, 1, 2 -> member(local());
                case 3 -> code.aload(local()).instanceOf(describe(type()));
                case 4 -> {
                    mirror();
                    mirror();
                    code.invokevirtual(CD_Class, "isAssignableFrom", MethodTypeDesc.of(CD_boolean, CD_Class));
                }
                case 5 -> {
                    mirror();
                    code.aload(local()).invokevirtual(CD_Class, "isInstance", MethodTypeDesc.of(CD_boolean, CD_Object));
                }
                case 6 -> {
                    operator(2);
                    code.iload(x).invokeinterface(OPERATOR, "applyAsInt", INT_TO_INT);
                }
                case 7 -> {
                    MethodTypeDesc text = MethodTypeDesc.of(CD_String, CD_int);
                    code.iload(x).invokestatic(TEST, "text", text);
                    if (random.nextInt(4) == 0) code.loadConstant(text(random.nextInt()));
                    else code.iload(x).loadConstant(1 + random.nextInt(2)).iadd().invokestatic(TEST, "text", text);
                    if (random.nextBoolean()) code.invokevirtual(CD_String, "equals", MethodTypeDesc.of(CD_boolean, CD_Object));
                    else code.invokevirtual(CD_String, "compareTo", MethodTypeDesc.of(CD_int, CD_String));
                }
                case 8 -> holdsLock(local());
                case 9 -> code.iload(key);
                case 10, 11 -> code.iload(x).iload(key).invokestatic(TEST, random.nextBoolean() ? "refusing" : "shifting", MethodTypeDesc.of(CD_int, CD_int, CD_int));
                default -> callHelper();
            }
        }

        void fold() { code.iload(x).bipush(31).imul().iadd().istore(x); }

        void maybeJump(Label target) {
            switch (random.nextInt(9)) {
                case 0, 1 -> code.aload(local()).instanceOf(describe(type())).ifeq(target);
                case 2, 3, 4 -> {
                    classOf(local());
                    if (random.nextInt(4) == 0) code.invokevirtual(CD_Class, "getSuperclass", MethodTypeDesc.of(CD_Class));
                    mirror();
                    if (random.nextBoolean()) code.swap();
                    code.if_acmpne(target);
                }
                case 5 -> code.aload(local()).ifnull(target);
                case 6 -> code.iload(key).loadConstant(random.nextInt(16)).if_icmplt(target);
                case 7 -> code.aload(a).aload(b).if_acmpeq(target);
                default -> code.iload(x).loadConstant(1 << random.nextInt(8)).iand().ifeq(target);
            }
        }

        /** Runs `body`, and then `completed` or, with the exception on the stack, `caught`. */
        void guarded(Runnable body, Runnable completed, Runnable caught) {
            Label start = code.newBoundLabel(), handler = code.newLabel(), done = code.newLabel();
            body.run();
            Label end = code.newBoundLabel();
            completed.run();
            code.goto_(done).labelBinding(handler).exceptionCatchAll(start, end, handler);
            caught.run();
            code.labelBinding(done);
        }

        void locked(int object, int depth) {
            int lock = code.allocateLocal(TypeKind.REFERENCE);
            code.aload(object).dup().astore(lock).monitorenter();
            guarded(() -> statement(depth), () -> code.aload(lock).monitorexit(), () -> code.aload(lock).monitorexit().athrow());
        }

        /** A path that the first keys seldom take, and that shows whether the object is locked. */
        void rarelyLookAtLock(int object) {
            Label end = code.newLabel();
            code.iload(key).loadConstant(random.nextInt(16)).if_icmpne(end);
            holdsLock(object);
            fold();
            code.labelBinding(end);
        }

        void choose(int depth, Label end) {
            Label[] targets = new Label[2 + random.nextInt(3)];
            Arrays.setAll(targets, i -> code.newLabel());
            List<SwitchCase> cases = new ArrayList<>();
            for (int value = random.nextInt(4), step = 1 + random.nextInt(6); value < 16; value += 1 + random.nextInt(step)) {
                cases.add(SwitchCase.of(value, targets[cases.size() < targets.length - 1 ? cases.size() + 1 : random.nextInt(targets.length)]));
            }
            code.iload(key);
            if (random.nextBoolean()) code.tableswitch(targets[0], cases);
            else code.lookupswitch(targets[0], cases);
            for (int i = 0; i < targets.length && i <= cases.size(); i++) {
                code.labelBinding(targets[i]).iinc(x, i);
                if (random.nextBoolean()) statement(depth);
                if (random.nextInt(4) != 0) code.goto_(end);
            }
        }

        void statement(int depth) {
            Label other = code.newLabel(), end = code.newLabel();
            int object = local();
            switch (random.nextInt(depth == 0 ? 9 : 22)) {
                case 0, 1, 2, 3 -> {
                    number();
                    fold();
                }
                case 4 -> {
                    code.aload(object).instanceOf(describe(type())).ifeq(end);
                    member(object);
                    fold();
                }
                case 5 -> {
                    object();
                    code.checkcast(CD_Object).astore(object);
                }
                case 6 -> {
                    code.aload(array);
                    index();
                    object();
                    code.aastore();
                }
                case 7 -> rarelyLookAtLock(object);
                case 8 -> {
                    if (random.nextInt(3) == 0) code.aload(array).invokevirtual(OBJECTS, "clone", MethodTypeDesc.of(CD_Object)).checkcast(OBJECTS).astore(array);
                    else code.aload(object).checkcast(BASE).iload(x).putfield(BASE, "count", CD_int);
                }
                case 9, 10, 11 -> {
                    maybeJump(other);
                    block(depth - 1);
                    code.goto_(end).labelBinding(other);
                    if (random.nextBoolean()) statement(depth - 1);
                }
                case 12 -> {
                    int left = code.allocateLocal(TypeKind.INT);
                    code.iload(x).iconst_3().iand().istore(left).labelBinding(other).iload(left).iflt(end);
                    block(depth - 1);
                    code.iinc(left, -1).goto_(other);
                }
                case 13 -> choose(depth - 1, end);
                case 14 -> locked(object, depth - 1);
                case 15, 16 -> {
                    locked(object, 0);
                    if (random.nextBoolean()) rarelyLookAtLock(object);
                    else statement(0);
                    if (random.nextInt(3) == 0) maybeJump(end);
                    locked(object, depth - 1);
                }
                case 17, 18, 19 -> {
                    Class<?> caught = pick(random, List.of(RuntimeException.class, NullPointerException.class, ClassCastException.class,
                            ArrayStoreException.class, IllegalArgumentException.class, Refusal.class));
                    Label start = code.newBoundLabel();
                    block(depth - 1);
                    code.goto_(end).labelBinding(other).exceptionCatch(start, other, other, describe(caught));
                    if (random.nextBoolean()) code.pop();
                    else code.astore(code.allocateLocal(TypeKind.REFERENCE));
                    code.iinc(x, 5);
                }
                default -> guarded(() -> block(depth - 1), () -> {}, () -> {
                    code.invokestatic(TEST, "codeOf", MethodTypeDesc.of(CD_int, CD_Throwable));
                    fold();
                });
            }
            code.labelBinding(end).nop();
        }

        void block(int depth) {
            for (int count = 1 + random.nextInt(2); count > 0; count--) statement(depth);
        }

        void method(int depth, int calls) {
            while (calls-- > 0) {
                callHelper();
                fold();
            }
            block(depth);
            code.iload(x).ireturn();
        }
    }

    static long run(int seed, Family family) throws Exception {
        Random random = randomFor(seed);
        Base.made = 0;
        Phase first = Phase.of(family, random, random.nextInt(8) == 0 ? 8 : 1 + random.nextInt(3), false);
        int helpers = random.nextInt(3);
        Program program = (Program) new Loader(family.loader).build("Generated", type -> {
            addConstructor(type.withFlags(ACC_PUBLIC).withInterfaceSymbols(describe(Program.class)), CD_Object);
            for (int i = 0; i < helpers; i++) {
                int earlier = i;
                type.withMethodBody("helper" + i, Generator.TYPE, ACC_STATIC, code -> new Generator(random, family, first, code, earlier).method(1, 0));
            }
            type.withMethodBody("run", Generator.TYPE, ACC_PUBLIC, code -> new Generator(random, family, first, code, helpers).method(2, helpers));
        }).loadClass("Generated").getConstructor().newInstance();

        // The first phase outlasts quick code and code with probes, at the thresholds of this test.
        long seen = play(program, first, 520, random);
        seen = mix(seen, play(program, Phase.of(family, random, 1, false), 6, random));
        return mix(seen, play(program, Phase.of(family, random, 8, true), 40, random));
    }

    static long play(Program program, Phase phase, int calls, Random random) {
        long seen = 0;
        for (int call = 0; call < calls; call++) {
            Object a = pick(random, phase.objects), b = pick(random, phase.objects);
            int result;
            try {
                result = program.run(random.nextInt(), pick(random, phase.keys), a, b, pick(random, phase.arrays));
            } catch (ClassCastException | ArrayStoreException | NullPointerException | IllegalArgumentException
                    | IncompatibleClassChangeError e) {
                result = codeOf(e);
            }
            seen = mix(seen, result);
        }
        for (Object object : phase.objects) {
            if (object instanceof Base base) seen = mix(seen, base.count);
            if (object != null && Thread.holdsLock(object)) throw new AssertionError("a lock was left");
        }
        for (Object[] array : phase.arrays) {
            for (Object element : array) seen = mix(seen, element instanceof Base base ? base.id : phase.objects.indexOf(element));
        }
        return seen;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 1 ? Integer.parseInt(args[1]) : 32;
        Family family = null;
        for (int seed = first; seed < first + count; seed++) {
            if (family == null || seed % Family.PROGRAMS == 0) family = new Family(seed / Family.PROGRAMS);
            show(seed, run(seed, family));
        }
    }
}
