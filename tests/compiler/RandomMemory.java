// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:-BackgroundCompilation -XX:ThoroughThreshold=0
// Options: -XX:CompileThreshold=200 -XX:TrapThreshold=2 -XX:CompileExclude=jdk.internal.classfile.*::*
// Options: --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.TypeKind.*;
import static java.lang.constant.ConstantDescs.*;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import sun.misc.Unsafe;

/**
 * Random loops of every shape over arrays, buffers, segments, handles and Unsafe give the same results as on HotSpot, and
 * leave the same bytes behind. A program has two blocks of memory, and views of them that overlap at different widths.
 * Its calls are calm until it is compiled. Then bounds are passed, sums overflow, views change their class, and arenas close.
 * Arguments, for a longer search: the first seed, and the number of programs. -Dclasses=FOLDER keeps the class files.
 */
public class RandomMemory {
    static final List<TypeKind> ELEMENTS = List.of(BYTE, BYTE, CHAR, SHORT, INT, INT, INT, LONG, LONG, FLOAT, DOUBLE);
    static final long[] EDGES = {0, 1, -1, 7, 31, 32, 64, 127, 128, 255, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] FLOATING_EDGES = {Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, Double.MIN_VALUE, -3e38};
    /** A calm counter stays MARGIN above zero, so that an index may lie below it. A window starts up to SLACK elements into its block. */
    static final int MARGIN = 20, SLACK = 40, CALM_CALLS = 28, CALLS = 44;

    static class Dice extends Random {
        Dice(long seed) { super(seed * 0x9E3779B97F4A7C15L >>> 7); }

        @SafeVarargs
        final <T> T pick(T... choices) { return choices[nextInt(choices.length)]; }

        <T> T among(List<T> choices) { return choices.get(nextInt(choices.size())); }

        boolean oneIn(int chances) { return nextInt(chances) == 0; }

        long bits() { return oneIn(4) ? EDGES[nextInt(EDGES.length)] : nextLong() >> nextInt(64); }
    }

    static int size(TypeKind element) {
        return switch (element) {
            case BYTE -> 1;
            case CHAR, SHORT -> 2;
            case INT, FLOAT -> 4;
            default -> 8;
        };
    }

    static boolean floating(TypeKind kind) { return kind == FLOAT || kind == DOUBLE; }

    static String title(TypeKind kind) { return kind.name().charAt(0) + kind.upperBound().displayName().substring(1); }

    static Class<?> primitive(TypeKind kind) { return Class.forPrimitiveName(kind.upperBound().displayName()); }

    enum Home { BYTES, ELEMENTS, DIRECT, AUTO, CONFINED, SHARED }

    enum Access {
        ARRAY, ARRAY_HANDLE, BYTES_HANDLE, BUFFER, RELATIVE, BUFFER_HANDLE, TYPED_BUFFER, SEGMENT, SEGMENT_INDEX, SEGMENT_HANDLE, UNSAFE;

        boolean ofArray() { return compareTo(BYTES_HANDLE) <= 0; }

        boolean ofBuffer() { return !ofArray() && compareTo(TYPED_BUFFER) <= 0; }

        boolean ofSegment() { return name().startsWith("SEGMENT"); }

        boolean byHandle() { return name().endsWith("HANDLE"); }

        boolean countsBytes() { return this != ARRAY && this != ARRAY_HANDLE && this != TYPED_BUFFER && this != SEGMENT_INDEX; }

        boolean suits(Home home, TypeKind element, TypeKind stored) {
            return switch (this) {
                case ARRAY, ARRAY_HANDLE -> home == Home.BYTES ? element == BYTE : home == Home.ELEMENTS && element == stored;
                case BYTES_HANDLE -> home == Home.BYTES && element != BYTE;
                case BUFFER, RELATIVE -> home != Home.ELEMENTS;
                case BUFFER_HANDLE, TYPED_BUFFER -> home != Home.ELEMENTS && element != BYTE;
                default -> true;
            };
        }
    }

    /** What Unsafe needs. The program checks its offsets against `size` itself. */
    public record Span(Object base, long offset, long size) {}

    /** The state of a program that is not in its blocks. It reaches these fields both directly and through handles. */
    public static class Fields {
        public int intField, limit;
        public long longField;
    }

    /** One way to reach a block. Unless it is `aligned`, its elements may start at any byte. */
    record View(int block, Access access, TypeKind element, ByteOrder order, boolean aligned, boolean constant) {
        ClassDesc type() {
            return switch (access) {
                case ARRAY, ARRAY_HANDLE -> element.upperBound().arrayType();
                case BYTES_HANDLE -> CD_byte.arrayType();
                case BUFFER, RELATIVE, BUFFER_HANDLE -> ClassDesc.of("java.nio.ByteBuffer");
                case TYPED_BUFFER -> ClassDesc.of("java.nio", title(element).concat("Buffer"));
                case UNSAFE -> ClassDesc.of(Span.class.getName());
                default -> ClassDesc.of(MemorySegment.class.getName());
            };
        }

        ClassDesc helperType() {
            return access.byHandle() ? CD_VarHandle : access.ofSegment() ? ClassDesc.of(ValueLayout.class.getName()).nested("Of".concat(title(element))) : CD_Object;
        }

        /** The handle or the layout. */
        Object helper() throws Exception {
            Class<?> array = primitive(element).arrayType();
            if (access == Access.ARRAY_HANDLE) return MethodHandles.arrayElementVarHandle(array);
            if (access == Access.BYTES_HANDLE) return MethodHandles.byteArrayViewVarHandle(array, order);
            if (access == Access.BUFFER_HANDLE) return MethodHandles.byteBufferViewVarHandle(array, order);
            if (!access.ofSegment()) return null;
            ValueLayout layout = ((ValueLayout) ValueLayout.class.getField("JAVA_".concat(element.name())).get(null)).withOrder(order);
            if (!aligned) layout = layout.withByteAlignment(1);
            return access.byHandle() ? layout.varHandle() : layout;
        }
    }

    /**
     * The memory of a program. Which NaN an operation yields is not specified, so only a `uniform` program, whose views all
     * have the same elements in the same places, stores the results of floating arithmetic.
     */
    static class Memory {
        final Home[] homes = new Home[2];
        final List<View> views = new ArrayList<>();
        final TypeKind stored;
        final boolean uniform;
        /** The most iterations of a calm call, and the elements of a window. */
        final int trips, length;
        final MemorySegment[] blocks = new MemorySegment[2], originals = new MemorySegment[2];
        final Arena[] arenas = new Arena[2];
        /** Holds the memory of arenas that close, which is read afterwards. */
        final MemorySegment[] lasting = new MemorySegment[2];
        /** Buffers as most programs make them, with no segment behind them. */
        final ByteBuffer[] buffers = new ByteBuffer[2];
        final Object[] constants;

        Memory(Dice dice) throws Exception {
            stored = dice.among(ELEMENTS);
            uniform = floating(stored) ? !dice.oneIn(4) : dice.oneIn(3);
            trips = dice.oneIn(25) ? 9000 : 100;
            length = 2 * (trips + 2 * MARGIN);
            homes[0] = dice.oneIn(3) ? dice.pick(Home.BYTES, Home.ELEMENTS) : dice.pick(Home.values());
            homes[1] = dice.oneIn(3) ? dice.pick(Home.values()) : homes[0];
            Access favourite = dice.pick(Access.values());
            for (int i = 0; i < 3; i++) views.add(view(dice, i == 1 ? 1 : 0, favourite));
            int bytes = (length + SLACK) * Math.max(size(stored), views.stream().mapToInt(view -> size(view.element)).max().getAsInt());
            for (int i = 0; i < 2; i++) allocate(dice, i, bytes);
            constants = new Object[views.size()];
            for (int i = 0; i < constants.length; i++) constants[i] = open(dice, views.get(i), false, false);
        }

        View view(Dice dice, int block, Access favourite) {
            Home home = homes[block];
            TypeKind element = uniform || dice.oneIn(2) ? stored : dice.among(ELEMENTS);
            Access access = dice.oneIn(3) ? dice.pick(Access.values()) : home == Home.ELEMENTS && dice.oneIn(2) ? Access.ARRAY : favourite;
            while (!access.suits(home, element, stored)) access = dice.pick(Access.values());
            int alignment = home == Home.BYTES ? 1 : home == Home.ELEMENTS ? size(stored) : 8;
            boolean aligned = size(element) <= alignment && dice.nextBoolean();
            ByteOrder order = uniform || dice.nextBoolean() ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
            return new View(block, access, element, order, aligned, dice.oneIn(6));
        }

        void allocate(Dice dice, int block, int bytes) {
            Object array = Array.newInstance(primitive(homes[block] == Home.ELEMENTS ? stored : BYTE), bytes / (homes[block] == Home.ELEMENTS ? size(stored) : 1));
            blocks[block] = switch (homes[block]) {
                case BYTES, ELEMENTS -> segmentOf(array);
                case DIRECT -> MemorySegment.ofBuffer(buffers[block] = ByteBuffer.allocateDirect(bytes));
                case AUTO -> Arena.ofAuto().allocate(bytes, 8);
                case CONFINED, SHARED -> {
                    arenas[block] = homes[block] == Home.SHARED ? Arena.ofShared() : Arena.ofConfined();
                    lasting[block] = Arena.ofAuto().allocate(bytes, 8);
                    yield lasting[block].reinterpret(arenas[block], null);
                }
            };
            if (homes[block] == Home.BYTES) buffers[block] = ByteBuffer.wrap((byte[]) array);
            if (lasting[block] == null) lasting[block] = blocks[block];
            long[] words = new long[bytes / 8];
            int pattern = Math.min(words.length, 331);
            for (int i = 0; i < pattern; i++) {
                for (int lane = 0, bits = 8 * size(stored); lane < 64; lane += bits) words[i] |= (element(dice) & -1L >>> 64 - bits) << lane;
            }
            for (int i = pattern; i < words.length; i++) words[i] = words[i - pattern];
            originals[block] = MemorySegment.ofArray(words);
        }

        long element(Dice dice) {
            if (!floating(stored)) return dice.bits();
            double real = dice.oneIn(40) ? FLOATING_EDGES[dice.nextInt(FLOATING_EDGES.length)] : dice.bits() / 7.0;
            return stored == FLOAT ? Float.floatToIntBits((float) real) : Double.doubleToLongBits(real);
        }

        static MemorySegment segmentOf(Object array) {
            if (array instanceof byte[] a) return MemorySegment.ofArray(a);
            if (array instanceof char[] a) return MemorySegment.ofArray(a);
            if (array instanceof short[] a) return MemorySegment.ofArray(a);
            if (array instanceof int[] a) return MemorySegment.ofArray(a);
            if (array instanceof long[] a) return MemorySegment.ofArray(a);
            return array instanceof float[] a ? MemorySegment.ofArray(a) : MemorySegment.ofArray((double[]) array);
        }

        /** The array, buffer, segment or span for one call. A `wild` one may be short, misplaced, read-only or of another home. */
        Object open(Dice dice, View view, boolean swapped, boolean wild) {
            Access access = view.access;
            int block = view.block;
            if (swapped && (homes[0] == homes[1] || wild && access.suits(homes[1 - block], view.element, stored))) block = 1 - block;
            if (access.ofArray()) return blocks[block].heapBase().get();
            int size = size(view.element);
            boolean anyByte = !uniform && (!view.aligned || wild && dice.oneIn(8));
            long start = (dice.nextInt(SLACK - 1) >> dice.nextInt(5)) * size + (anyByte ? dice.nextInt(size) : 0);
            long bytes = wild && dice.oneIn(5) ? dice.nextInt(trips * size) : length * size;
            if (access == Access.UNSAFE) {
                Object base = lasting[block].heapBase().orElse(null);
                return new Span(base, start + (base == null ? lasting[block].address() : UNSAFE.arrayBaseOffset(base.getClass())), bytes);
            }
            MemorySegment window = blocks[block].asSlice(start, bytes);
            if (wild && dice.oneIn(16)) window = window.asReadOnly();
            if (access.ofSegment()) return window;
            boolean turned = wild && !uniform && dice.oneIn(6);
            ByteBuffer buffer = buffers[block] == null || window.isReadOnly() ? window.asByteBuffer() : buffers[block].slice((int) start, (int) bytes);
            buffer.order(turned ? dice.pick(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN) : view.order);
            return access != Access.TYPED_BUFFER ? buffer : switch (view.element) {
                case CHAR -> buffer.asCharBuffer();
                case SHORT -> buffer.asShortBuffer();
                case INT -> buffer.asIntBuffer();
                case LONG -> buffer.asLongBuffer();
                case FLOAT -> buffer.asFloatBuffer();
                default -> buffer.asDoubleBuffer();
            };
        }

        void restore() {
            for (int i = 0; i < 2; i++) lasting[i].copyFrom(originals[i]);
        }

        long checksum() {
            CRC32 crc = new CRC32();
            long sum = 0;
            for (MemorySegment block : lasting) {
                if (!uniform || !floating(stored)) {
                    crc.update(block.toArray(ValueLayout.JAVA_BYTE));
                } else if (stored == FLOAT) {
                    for (float value : block.toArray(ValueLayout.JAVA_FLOAT_UNALIGNED)) sum = mix(sum, Float.floatToIntBits(value));
                } else {
                    for (double value : block.toArray(ValueLayout.JAVA_DOUBLE_UNALIGNED)) sum = mix(sum, Double.doubleToLongBits(value));
                }
            }
            return sum + crc.getValue();
        }
    }

    public static final Unsafe UNSAFE;
    public static final VarHandle INT_FIELD, LONG_FIELD;

    static {
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (Unsafe) instance.get(null);
            INT_FIELD = MethodHandles.lookup().findVarHandle(Fields.class, "intField", int.class);
            LONG_FIELD = MethodHandles.lookup().findVarHandle(Fields.class, "longField", long.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** What the class being initialised copies into its static finals: for each view, its helper and its constant. */
    public static Object[] constants;
    static Memory current;

    public static void closeArenas() {
        for (Arena arena : current.arenas) {
            if (arena != null && arena.scope().isAlive()) arena.close();
        }
    }

    public static int name(Throwable thrown) { return thrown.getClass().getName().hashCode(); }

    /** Writes the body of `static long run(int from, int to, int shift, int flags, long x, Object[] views, Fields fields)`. */
    static class Generator {
        static final ClassDesc SELF = ClassDesc.of("Generated"), TEST = ClassDesc.of("RandomMemory"), FIELDS = TEST.nested("Fields");
        static final ClassDesc MATH = ClassDesc.of("java.lang.Math"), UNSAFE = ClassDesc.of("sun.misc.Unsafe");
        static final MethodTypeDesc TYPE = MethodTypeDesc.of(CD_long, CD_int, CD_int, CD_int, CD_int, CD_long, CD_Object.arrayType(), FIELDS);
        static final int FROM = 0, TO = 1, SHIFT = 2, FLAGS = 3, X = 4, VIEWS = 6, STATE = 7;
        /** The flags above the lowest three are set only in wild calls, and this one only in the last. */
        static final int CLOSE = 1 << 8;
        static final List<TypeKind> SUMS = List.of(INT, LONG, FLOAT, DOUBLE);

        final Dice dice;
        final CodeBuilder code;
        final Memory memory;
        final List<View> views;
        final int[] viewLocals, sums = new int[SUMS.size()];
        final TypeKind counting;
        /** What the counter exceeds the index by. */
        final long base;
        final int counter, follower, twice, round;
        /** Most programs do without each of these, since one of them may be enough to keep a loop from being transformed. */
        final boolean whole, scaled, branching, leaving, exact, stateful;
        Label exit;

        Generator(Dice dice, CodeBuilder code, Memory memory) {
            this.dice = dice;
            this.code = code;
            this.memory = memory;
            views = memory.views;
            viewLocals = views.stream().mapToInt(_ -> code.allocateLocal(REFERENCE)).toArray();
            for (int i = 0; i < sums.length; i++) sums[i] = code.allocateLocal(SUMS.get(i));
            counting = dice.oneIn(views.get(0).access.ofSegment() ? 4 : 2) ? INT : LONG;
            whole = memory.trips == 100 && dice.oneIn(5);
            long most = counting == INT || dice.oneIn(3) ? Integer.MAX_VALUE : Long.MAX_VALUE;
            base = whole || !dice.oneIn(4) ? 0 : dice.pick(most - memory.trips - MARGIN - 4, -most - 1 - MARGIN + 3);
            counter = code.allocateLocal(counting);
            follower = code.allocateLocal(counting);
            twice = code.allocateLocal(counting);
            round = code.allocateLocal(INT);
            scaled = dice.oneIn(3);
            branching = dice.oneIn(2);
            leaving = dice.oneIn(4);
            exact = dice.oneIn(5);
            stateful = dice.oneIn(5);
        }

        void operator(TypeKind kind, String name) { code.with(OperatorInstruction.of(Opcode.valueOf(kind.name().substring(0, 1).concat(name)))); }

        void constant(TypeKind kind, long value) {
            switch (kind) {
                case INT -> code.loadConstant((int) value);
                case LONG -> code.loadConstant(value);
                default -> code.loadConstant(value).conversion(LONG, kind);
            }
        }

        /** Combines the value on the stack with a constant. */
        void apply(TypeKind kind, String name, long value) {
            if (value == (name.equals("MUL") || name.equals("DIV") ? 1 : 0)) return;
            constant(name.contains("SH") ? INT : kind, value);
            operator(kind, name);
        }

        void math(TypeKind kind, String name, int arguments) {
            code.invokestatic(MATH, name, MethodTypeDesc.of(kind.upperBound(), Collections.nCopies(arguments, kind.upperBound())));
        }

        void parameter(int local, TypeKind kind) { code.iload(local).conversion(INT, kind); }

        void jumpIf(TypeKind kind, String comparison, Label target) {
            if (kind != INT) operator(kind, kind == LONG ? "CMP" : dice.pick("CMPL", "CMPG"));
            code.branch(Opcode.valueOf((kind == INT ? "IF_ICMP" : "IF").concat(comparison)), target);
        }

        void position(TypeKind kind) {
            code.loadLocal(counting, counter);
            apply(counting, "SUB", base);
            code.conversion(counting, kind);
        }

        void index(TypeKind kind) {
            int form = whole ? 0 : dice.nextInt(scaled ? 14 : 8);
            switch (form) {
                case 7 -> code.loadLocal(counting, follower).conversion(counting, kind);
                case 8 -> parameter(TO, kind);
                case 9 -> constant(kind, memory.length - 1 - MARGIN);
                default -> position(kind);
            }
            switch (form) {
                case 5 -> apply(kind, "ADD", dice.pick(-1, 1, 2, -3, 4, -8, 15, 16));
                case 6, 8 -> {
                    parameter(SHIFT, kind);
                    operator(kind, "ADD");
                }
                case 10, 11 -> {
                    if (dice.nextBoolean()) apply(kind, "MUL", 2);
                    else apply(kind, "SHL", 1);
                    apply(kind, "ADD", dice.nextInt(-1, 3));
                }
                case 12 -> apply(kind, dice.pick("SHR", "DIV", "AND", "REM"), dice.pick(2, 3, 7));
                case 13 -> {
                    parameter(round, kind);
                    apply(kind, "MUL", 9);
                    operator(kind, "ADD");
                }
                default -> {}
            }
            if (form == 8) apply(kind, "ADD", MARGIN);
            if (form == 9 || form == 8 && dice.nextBoolean()) {
                position(kind);
                operator(kind, "SUB");
            }
        }

        void object(int i) {
            if (views.get(i).constant) code.getstatic(SELF, "view".concat(Integer.toString(i)), views.get(i).type());
            else code.aload(viewLocals[i]);
        }

        void helper(int i) { code.getstatic(SELF, "helper".concat(Integer.toString(i)), views.get(i).helperType()); }

        /** Pushes the receiver and the coordinates of an access, and returns the types of the latter. */
        List<ClassDesc> address(int i, boolean plain) {
            View view = views.get(i);
            Access access = view.access;
            List<ClassDesc> types = new ArrayList<>();
            if (access.byHandle()) helper(i);
            if (access == Access.UNSAFE) code.getstatic(TEST, "UNSAFE", UNSAFE);
            object(i);
            if (access == Access.RELATIVE && !plain) return types;
            if (access == Access.UNSAFE) code.invokevirtual(view.type(), "base", MethodTypeDesc.of(CD_Object));
            if (access.byHandle() || access == Access.UNSAFE) types.add(access.byHandle() ? view.type() : CD_Object);
            if (access.ofSegment() && !access.byHandle()) {
                helper(i);
                types.add(view.helperType());
            }
            TypeKind wanted = access.ofSegment() || access == Access.UNSAFE ? LONG : INT, kind = dice.pick(wanted, counting);
            if (plain) position(kind);
            else index(kind);
            if (access.countsBytes()) {
                boolean anyByte = !memory.uniform && !view.aligned && !whole && !plain;
                if (!anyByte || !dice.oneIn(8)) apply(kind, "MUL", size(view.element));
                if (anyByte && dice.oneIn(6)) apply(kind, "ADD", dice.nextInt(size(view.element)));
            }
            code.conversion(kind, wanted);
            if (access == Access.UNSAFE) {
                object(i);
                code.invokevirtual(view.type(), "size", MethodTypeDesc.of(CD_long));
                apply(LONG, "SUB", size(view.element) - 1);
                code.invokestatic(ClassDesc.of("java.util.Objects"), "checkIndex", MethodTypeDesc.of(CD_long, CD_long, CD_long));
                object(i);
                code.invokevirtual(view.type(), "offset", MethodTypeDesc.of(CD_long)).ladd();
            }
            types.add(wanted.upperBound());
            return types;
        }

        /** Calls the view's `get` or `set`, by whatever name it has. */
        void access(View view, boolean stores, List<ClassDesc> types) {
            Access access = view.access;
            if (stores) types.add(view.element.upperBound());
            MethodTypeDesc type = MethodTypeDesc.of(!stores ? view.element.upperBound() : access.ofBuffer() && !access.byHandle() ? view.type() : CD_void, types);
            String name = !stores ? "get" : access.byHandle() || access.ofSegment() ? "set" : "put";
            switch (access) {
                case ARRAY -> {
                    if (stores) code.arrayStore(view.element);
                    else code.arrayLoad(view.element);
                }
                case BUFFER, RELATIVE -> code.invokevirtual(view.type(), view.element == BYTE ? name : name.concat(title(view.element)), type);
                case TYPED_BUFFER -> code.invokevirtual(view.type(), name, type);
                case SEGMENT -> code.invokeinterface(view.type(), name, type);
                case SEGMENT_INDEX -> code.invokeinterface(view.type(), name.concat("AtIndex"), type);
                case UNSAFE -> code.invokevirtual(UNSAFE, name.concat(title(view.element)), type);
                default -> code.invokevirtual(CD_VarHandle, access == Access.ARRAY_HANDLE ? ordered(name) : name, type);
            }
            if (type.returnType().equals(view.type())) code.pop();
        }

        String ordered(String name) { return name.concat(dice.oneIn(3) ? dice.pick("Volatile", "Opaque", name.equals("get") ? "Acquire" : "Release") : ""); }

        void load(int i, TypeKind kind, boolean plain) {
            access(views.get(i), false, address(i, plain));
            code.conversion(views.get(i).element.asLoadable(), kind);
        }

        void store() {
            int i = dice.nextInt(views.size());
            TypeKind element = views.get(i).element, kind = floating(element) && !memory.uniform ? INT : element.asLoadable();
            List<ClassDesc> types = address(i, false);
            expression(kind, dice.nextInt(3));
            code.conversion(kind, element);
            access(views.get(i), true, types);
        }

        /** The elements that a view has. */
        void length(int i) {
            View view = views.get(i);
            object(i);
            if (view.access.ofArray()) code.arraylength().conversion(INT, counting);
            else if (view.access.ofBuffer()) code.invokevirtual(view.type(), dice.pick("limit", "capacity"), MethodTypeDesc.of(CD_int)).conversion(INT, counting);
            else if (view.access.ofSegment()) code.invokeinterface(view.type(), "byteSize", MethodTypeDesc.of(CD_long)).conversion(LONG, counting);
            else code.invokevirtual(view.type(), "size", MethodTypeDesc.of(CD_long)).conversion(LONG, counting);
            if (view.access.countsBytes() || view.access.ofSegment()) apply(counting, "DIV", size(view.element));
        }

        /** Reads or writes a field of the state; for a write, `value` pushes what is written. */
        void field(TypeKind kind, Runnable value) {
            String name = kind == INT ? "intField" : "longField";
            boolean direct = dice.nextBoolean();
            if (!direct) code.getstatic(TEST, kind == INT ? "INT_FIELD" : "LONG_FIELD", CD_VarHandle);
            code.aload(STATE);
            if (value == null) {
                if (direct) code.getfield(FIELDS, name, kind.upperBound());
                else code.invokevirtual(CD_VarHandle, ordered("get"), MethodTypeDesc.of(kind.upperBound(), FIELDS));
                return;
            }
            value.run();
            if (direct) code.putfield(FIELDS, name, kind.upperBound());
            else code.invokevirtual(CD_VarHandle, dice.oneIn(4) ? "getAndAdd" : ordered("set"), MethodTypeDesc.of(CD_void, FIELDS, kind.upperBound()));
        }

        /** `x` is small in calm calls, and near an end of its range in some others. */
        void exactly(TypeKind kind) {
            String name = dice.pick("addExact", "subtractExact", "multiplyExact", "negateExact", "incrementExact", "decrementExact", "absExact", "toIntExact", "floorDiv", "floorMod");
            TypeKind operand = name.equals("toIntExact") ? LONG : kind;
            code.lload(X).conversion(LONG, operand);
            if (dice.nextBoolean()) position(INT);
            else load(dice.nextInt(views.size()), INT, false);
            code.conversion(INT, dice.pick(BYTE, SHORT)).conversion(INT, operand);
            if (name.startsWith("floor")) {
                operator(kind, "SUB");
                if (dice.nextBoolean()) constant(kind, dice.pick(3, -3, 8, -1));
                else code.lload(X).conversion(LONG, kind);
                math(kind, name, 2);
            } else if (name.startsWith("add") || name.startsWith("sub") || name.startsWith("mul")) {
                math(kind, name, 2);
            } else {
                operator(operand, "ADD");
                if (name.equals("toIntExact")) code.invokestatic(MATH, name, MethodTypeDesc.of(CD_int, CD_long)).conversion(INT, kind);
                else math(kind, name, 1);
            }
        }

        void expression(TypeKind kind, int depth) {
            boolean integral = !floating(kind);
            if (exact && integral && dice.oneIn(3)) {
                exactly(kind);
                return;
            }
            switch (depth == 0 ? dice.nextInt(10) : 8 + dice.nextInt(11)) {
                case 0 -> constant(kind, EDGES[dice.nextInt(EDGES.length)]);
                case 1 -> code.lload(X).conversion(LONG, kind);
                case 2 -> code.loadLocal(counting, dice.pick(counter, counter, follower)).conversion(counting, kind);
                case 3, 4, 5, 6, 7, 8, 9 -> {
                    if (stateful && integral && dice.oneIn(3)) field(kind, null);
                    else load(dice.nextInt(views.size()), kind, false);
                }
                case 10 -> {
                    expression(kind, depth - 1);
                    if (dice.nextBoolean()) math(kind, "abs", 1);
                    else if (!integral) operator(kind, "NEG");
                    else code.invokestatic(kind == INT ? CD_Integer : CD_Long, "reverseBytes", MethodTypeDesc.of(kind.upperBound(), kind.upperBound()));
                }
                case 11 -> {
                    expression(kind, depth - 1);
                    expression(kind, depth - 1);
                    math(kind, dice.pick("min", "max"), 2);
                }
                case 12 -> {
                    expression(INT, depth - 1);
                    if (dice.nextBoolean()) code.conversion(INT, dice.pick(BYTE, CHAR, SHORT));
                    else apply(INT, "AND", 0xff);
                    code.conversion(INT, kind);
                }
                case 13 -> {
                    Label otherwise = code.newLabel(), end = code.newLabel();
                    if (branching) {
                        maybeJump(otherwise);
                        expression(kind, 0);
                        code.goto_(end).labelBinding(otherwise);
                    }
                    expression(kind, 0);
                    code.labelBinding(end);
                }
                default -> {
                    String name = integral ? dice.pick("ADD", "ADD", "SUB", "MUL", "AND", "OR", "XOR", "SHL", "SHR", "USHR") : dice.pick("ADD", "SUB", "MUL", "DIV");
                    expression(kind, depth - 1);
                    if (name.contains("SH") && !dice.oneIn(3)) constant(INT, dice.nextInt(66));
                    else expression(name.contains("SH") ? INT : kind, depth - 1);
                    operator(kind, name);
                }
            }
        }

        String comparison() { return dice.pick("EQ", "NE", "LT", "LE", "GT", "GE", "LT", "GT"); }

        TypeKind someKind() { return dice.oneIn(4) ? dice.among(SUMS) : dice.among(views).element.asLoadable(); }

        void maybeJump(Label target) {
            switch (dice.nextInt(6)) {
                case 0, 1 -> code.iload(FLAGS).loadConstant(1 << dice.nextInt(4)).iand().branch(dice.pick(Opcode.IFEQ, Opcode.IFNE), target);
                case 2 -> {
                    position(counting);
                    if (dice.nextBoolean()) apply(counting, "AND", 63);
                    constant(counting, MARGIN + dice.nextInt(40));
                    jumpIf(counting, comparison(), target);
                }
                default -> {
                    TypeKind kind = someKind();
                    load(dice.nextInt(views.size()), kind, false);
                    expression(kind, 0);
                    jumpIf(kind, comparison(), target);
                }
            }
        }

        void accumulate() {
            TypeKind kind = someKind();
            int sum = sums[SUMS.indexOf(kind)];
            String name = floating(kind) ? dice.pick("ADD", "ADD", "MUL", "min", "max") : dice.pick("ADD", "ADD", "ADD", "SUB", "AND", "OR", "XOR", "MUL", "min", "max");
            code.loadLocal(kind, sum);
            if (!floating(kind) && dice.oneIn(8)) apply(kind, "MUL", 31);
            if (exact && !floating(kind) && dice.nextBoolean()) {
                load(dice.nextInt(views.size()), INT, false);
                code.i2s().conversion(INT, kind);
                math(kind, dice.pick("addExact", "subtractExact"), 2);
            } else {
                expression(kind, dice.nextInt(2));
                if (name.startsWith("m")) math(kind, name, 2);
                else operator(kind, name);
            }
            code.storeLocal(kind, sum);
        }

        /** `if (value > best) best = value`, which may note where. */
        void extreme(Label end) {
            TypeKind kind = someKind();
            int best = sums[SUMS.indexOf(kind)], value = code.allocateLocal(kind);
            load(dice.nextInt(views.size()), kind, false);
            code.storeLocal(kind, value).loadLocal(kind, value).loadLocal(kind, best);
            jumpIf(kind, dice.pick("LT", "LE", "GT", "GE"), end);
            code.loadLocal(kind, value).storeLocal(kind, best);
            if (kind != INT && dice.oneIn(3)) code.loadLocal(counting, counter).conversion(counting, INT).istore(sums[0]);
        }

        /** A break: at a value, at a place, or on a flag that calm calls do not set. It may close the arenas instead. */
        void leave(Label end) {
            boolean closes = (memory.arenas[0] != null || memory.arenas[1] != null) && dice.nextBoolean();
            if (closes || dice.oneIn(3)) {
                code.iload(FLAGS).loadConstant(closes ? CLOSE : 16).iand().ifeq(end);
                position(counting);
                constant(counting, MARGIN + dice.nextInt(40));
                jumpIf(counting, "LT", end);
            } else {
                load(dice.nextInt(views.size()), INT, false);
                code.i2b().lload(X).l2i().i2b().if_icmpne(end);
            }
            if (closes) code.invokestatic(TEST, "closeArenas", MTD_void);
            else code.goto_(exit);
        }

        void statement(int depth) {
            Label otherwise = code.newLabel(), end = code.newLabel();
            if (stateful && dice.oneIn(3)) {
                TypeKind kind = dice.pick(INT, LONG);
                field(kind, () -> expression(kind, 1));
                // The loop's bound may be read from here.
                if (dice.oneIn(4)) code.aload(STATE).dup().getfield(FIELDS, "limit", CD_int).iconst_1().isub().putfield(FIELDS, "limit", CD_int);
                return;
            }
            switch (dice.nextInt(branching && depth > 0 ? 12 : 6)) {
                case 0, 1 -> accumulate();
                case 2, 3, 4, 5 -> store();
                case 6 -> extreme(end);
                case 7 -> {
                    maybeJump(end);
                    code.iinc(sums[0], 1);
                }
                default -> {
                    maybeJump(otherwise);
                    statement(depth - 1);
                    boolean twoArms = dice.nextBoolean();
                    if (twoArms) code.goto_(end);
                    code.labelBinding(otherwise);
                    if (twoArms) statement(depth - 1);
                }
            }
            code.labelBinding(end);
        }

        /** One end of the counter's range. */
        void bound(boolean upper, int form) {
            if (!upper) {
                if (whole) constant(counting, 0);
                else if (form == 0) constant(counting, MARGIN);
                else parameter(FROM, counting);
            } else if (whole) {
                // Windows are shorter than arrays, and so is an array of wider elements.
                length(views.indexOf(Collections.max(views, Comparator.comparingInt(view -> view.access.ofArray() ? size(view.element) : 9))));
            } else {
                switch (form) {
                    case 1, 2 -> {
                        code.loadLocal(counting, twice);
                        apply(counting, form == 1 ? "DIV" : "SHR", form == 1 ? 2 : 1);
                    }
                    case 3 -> {
                        parameter(TO, counting);
                        length(0);
                        math(counting, "min", 2);
                    }
                    case 4 -> code.aload(STATE).getfield(FIELDS, "limit", CD_int).conversion(INT, counting);
                    case 5 -> {
                        parameter(TO, counting);
                        apply(counting, "SUB", 3);
                    }
                    default -> parameter(TO, counting);
                }
            }
            apply(counting, "ADD", base);
        }

        void loop() {
            int step = dice.oneIn(2) ? 1 : dice.pick(1, -1, -1, -1, 2, -2, 3, 4, -5, 8), form = dice.nextInt(9);
            boolean up = step > 0, variableStep = dice.oneIn(12), testsFirst = !dice.oneIn(5), mirrored = dice.oneIn(4);
            // When the loop goes on.
            String test = Math.abs(step) == 1 && !variableStep && dice.oneIn(4) ? "NE" : whole ? (up ? "LT" : "GE") : up ? dice.pick("LT", "LT", "LE") : dice.pick("GT", "GE");
            Label head = code.newLabel();
            exit = code.newLabel();
            Runnable check = () -> {
                if (mirrored) bound(up, form);
                code.loadLocal(counting, counter);
                if (!mirrored) bound(up, form);
                List<String> tests = List.of("LT", "LE", "NE", "GE", "GT"), negations = List.of("GE", "GT", "EQ", "LT", "LE");
                int which = mirrored ? 4 - tests.indexOf(test) : tests.indexOf(test);
                jumpIf(counting, (testsFirst ? negations : tests).get(which), testsFirst ? exit : head);
            };
            bound(!up, form);
            if (!up) apply(counting, "SUB", 1);
            code.storeLocal(counting, counter);
            position(counting);
            parameter(SHIFT, counting);
            operator(counting, "SUB");
            code.storeLocal(counting, follower).labelBinding(head);
            if (testsFirst) check.run();
            // A counter that wraps around, or passes a bound that it should have met, must fail a check.
            if (base != 0 || test.equals("NE")) {
                load(0, INT, true);
                code.pop();
            }
            int statements = dice.pick(1, 1, 2, 2, 3), leaveAt = leaving ? dice.nextInt(statements + 1) : -1;
            for (int i = 0; i <= statements; i++) {
                Label stay = code.newLabel();
                if (i == leaveAt) leave(stay);
                code.labelBinding(stay);
                if (i < statements) statement(2);
            }
            for (int local : new int[] {counter, follower}) {
                code.loadLocal(counting, local);
                constant(counting, step);
                if (variableStep) {
                    code.iload(FLAGS).iconst_1().iand().iconst_1().iadd().conversion(INT, counting);
                    operator(counting, "MUL");
                }
                operator(counting, "ADD");
                code.storeLocal(counting, local);
            }
            if (testsFirst) code.goto_(head);
            else check.run();
            code.labelBinding(exit);
        }

        void method() {
            for (int i = 0; i < views.size(); i++) code.aload(VIEWS).loadConstant(i).aaload().checkcast(views.get(i).type()).astore(viewLocals[i]);
            for (int i = 0; i < sums.length; i++) code.lload(X).conversion(LONG, SUMS.get(i)).storeLocal(SUMS.get(i), sums[i]);
            code.iload(TO).iconst_2().imul().iload(FLAGS).iconst_1().iand().iadd().conversion(INT, counting).storeLocal(counting, twice);
            for (int local : new int[] {counter, follower}) code.iconst_0().conversion(INT, counting).storeLocal(counting, local);
            code.iconst_0().istore(round);
            Label start = code.newBoundLabel(), end = code.newLabel();
            loop();
            if (dice.oneIn(8)) loop();
            if (dice.oneIn(6)) code.iinc(round, 1).iload(round).iconst_3().if_icmplt(start);
            if (!dice.oneIn(3)) {
                Label handler = code.newLabel();
                code.goto_(end).labelBinding(handler).exceptionCatch(start, handler, handler, ClassDesc.of("java.lang.RuntimeException"));
                code.invokestatic(TEST, "name", MethodTypeDesc.of(CD_int, CD_Throwable)).istore(round);
            }
            code.labelBinding(end).lload(sums[1]);
            Runnable fold = () -> code.invokestatic(ClassDesc.of("harness.Show"), "mix", MethodTypeDesc.of(CD_long, CD_long, CD_long));
            for (int local : new int[] {sums[0], round, counter, follower}) {
                TypeKind kind = local == counter || local == follower ? counting : INT;
                if (local == follower && dice.nextBoolean()) continue;
                code.loadLocal(kind, local).conversion(kind, LONG);
                fold.run();
            }
            for (int i = 2; i < 4; i++) {
                code.loadLocal(SUMS.get(i), sums[i]).conversion(SUMS.get(i), DOUBLE).invokestatic(CD_Double, "doubleToLongBits", MethodTypeDesc.of(CD_long, CD_double));
                fold.run();
            }
            code.lreturn();
        }
    }

    static Method generate(int seed, long codeSeed, Memory memory) throws Exception {
        List<String> names = new ArrayList<>();
        List<ClassDesc> types = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < memory.views.size(); i++) {
            View view = memory.views.get(i);
            Collections.addAll(names, "helper".concat(Integer.toString(i)), "view".concat(Integer.toString(i)));
            Collections.addAll(types, view.helperType(), view.type());
            Collections.addAll(values, view.helper(), memory.constants[i]);
        }
        constants = values.toArray();
        byte[] classFile = ClassFile.of().build(Generator.SELF, c -> {
            for (int i = 0; i < names.size(); i++) c.withField(names.get(i), types.get(i), ACC_STATIC | ACC_FINAL);
            c.withFlags(ACC_PUBLIC).withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> {
                for (int i = 0; i < names.size(); i++) {
                    code.getstatic(Generator.TEST, "constants", CD_Object.arrayType()).loadConstant(i).aaload();
                    code.checkcast(types.get(i)).putstatic(Generator.SELF, names.get(i), types.get(i));
                }
                code.return_();
            }).withMethodBody("run", Generator.TYPE, ACC_PUBLIC | ACC_STATIC, code -> new Generator(new Dice(codeSeed), code, memory).method());
        });
        String folder = System.getProperty("classes");
        if (folder != null) Files.write(Path.of(folder, "Generated" + seed + ".class"), classFile);
        return new Loader().define("Generated", classFile).getMethod("run", int.class, int.class, int.class, int.class, long.class, Object[].class, Fields.class);
    }

    static long run(int seed) throws Exception {
        Dice dice = new Dice(seed);
        Memory memory = current = new Memory(dice);
        Method entry = generate(seed, dice.nextLong(), memory);
        boolean overlapsEarly = dice.nextBoolean();
        int calmFlags = dice.pick(0, 7, 7);
        long checksum = 0;
        memory.restore();
        for (int call = 0; call < CALLS; call++) {
            boolean wild = call >= CALM_CALLS + 4, last = call == CALLS - 1;
            Object[] views = new Object[memory.views.size()];
            for (int i = 0; i < views.length; i++) {
                View view = memory.views.get(i);
                views[i] = view.constant ? memory.constants[i] : memory.open(dice, view, (overlapsEarly || call >= CALM_CALLS) && dice.oneIn(3), wild && !last);
                if (views[i] instanceof Buffer buffer) buffer.rewind();
            }
            if (wild && dice.oneIn(24)) views[dice.nextInt(views.length)] = null;
            int from = MARGIN + dice.nextInt(4), to = from + (call % 4 == 3 ? dice.nextInt(1, 96) : dice.nextInt(64, 96));
            if (call == CALM_CALLS || call == CALM_CALLS + 5) to = MARGIN + memory.trips - dice.nextInt(8);
            else if (wild && !last && dice.oneIn(3)) to = dice.pick(from, from - 2, memory.trips + MARGIN + dice.nextInt(3, 7), memory.length + dice.nextInt(-2, SLACK + 3));
            if (wild && !last && dice.oneIn(6)) from = dice.nextInt(-2, 3);
            long x = dice.nextInt(1, 200);
            if (wild && dice.nextBoolean()) x = dice.pick(0L, (long) Integer.MAX_VALUE, (long) Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE) ^ dice.nextInt(1 << dice.nextInt(16));
            int flags = last ? Generator.CLOSE | dice.nextInt(8) : dice.nextInt(32) & (wild ? 31 : calmFlags);
            Fields fields = new Fields();
            fields.limit = to;
            try {
                checksum = mix(checksum, (long) entry.invoke(null, from, to, dice.nextInt(-16, 17) >> dice.nextInt(4), flags, x, views, fields));
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof RuntimeException)) throw e;
                checksum = mix(checksum, name(e.getCause()));
            }
            for (Object view : views) checksum = mix(checksum, view instanceof Buffer buffer ? buffer.position() : 0);
            checksum = mix(mix(mix(checksum, fields.intField), fields.longField), fields.limit);
            // A long block is not worth reading after each short call.
            if (memory.trips == 100 || to > 200 || last) {
                checksum = mix(checksum, memory.checksum());
                memory.restore();
            }
        }
        closeArenas();
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 1 ? Integer.parseInt(args[1]) : 60;
        for (int seed = first; seed < first + count; seed++) show(seed, run(seed));
    }
}
