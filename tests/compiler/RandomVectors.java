// Options: --add-modules=jdk.incubator.vector -XX:+IgnoreUnrecognizedVMOptions -XX:-BackgroundCompilation
// Options: -XX:CompileThreshold=12 -XX:ThoroughThreshold=0 -XX:TrapThreshold=2 -XX:CompileExclude=jdk.internal.classfile.*::*
// Override: -XX:GCStressInterval=19999
import static harness.Show.mix;
import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;

import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.regex.Pattern;

/**
 * The Vector API gives the same results as on HotSpot. A case is a species and a few statements, which become a method of
 * their own, so that the compiler finds the species and the operators constant. Its first calls are calm, and must not throw;
 * the later ones have indices out of range and divisors of zero, and take the branches that are `rare`.
 * Arguments, for a longer search: the first seed, and the number of cases. With -Dcases=REGEX it runs every case whose name
 * has a match instead, on the first seed's data.
 */
public class RandomVectors {
    static final int CALM_CALLS = 40, CALLS = 56;

    enum Lane {
        Byte(byte.class, 1), Short(short.class, 2), Int(int.class, 4), Long(long.class, 8), Float(float.class, 4), Double(double.class, 8);

        final Class<?> type;
        final int size;

        Lane(Class<?> type, int size) {
            this.type = type;
            this.size = size;
        }

        boolean floating() { return compareTo(Float) >= 0; }

        String vector() { return name().concat("Vector"); }

        String letter() { return name().substring(0, 1); }
    }

    record Species(Lane lane, int bits) {
        int lanes() { return bits / 8 / lane.size; }

        String constant() { return String.join("", lane.vector(), ".SPECIES_", Integer.toString(bits)); }
    }

    static final List<Species> SPECIES = new ArrayList<>();

    static {
        for (int bits = 64; bits <= 512; bits *= 2) {
            for (Lane lane : Lane.values()) SPECIES.add(new Species(lane, bits));
        }
    }

    /** The cases of one species. {@link Translator} explains their language. */
    static class Cases {
        static final String TRANSCENDENTAL = "SIN COS TAN ASIN ACOS ATAN EXP LOG LOG10 CBRT SINH COSH TANH EXPM1 LOG1P", TRANSCENDENTAL_PAIRS = "ATAN2 POW HYPOT";

        final Species species;
        final List<String> texts = new ArrayList<>();

        Cases(Species species) {
            this.species = species;
            lanewise();
            masks();
            lanes();
            conversions();
            memory();
            lifetimes();
        }

        void add(String... cases) { texts.addAll(List.of(cases)); }

        /** Adds the cases with each of the words in place of `#`. */
        void each(String words, String... cases) {
            for (String word : words.split(" ")) {
                for (String text : cases) texts.add(text.replace("#", word));
            }
        }

        void lanewise() {
            boolean floating = species.lane.floating();
            each(floating ? "ABS NEG SQRT ".concat(TRANSCENDENTAL) : "ABS NEG NOT ZOMO BIT_COUNT TRAILING_ZEROS_COUNT LEADING_ZEROS_COUNT REVERSE REVERSE_BYTES",
                    "a.lanewise(#)", "a.lanewise(#, m)");
            each("ADD SUB MUL DIV MIN MAX FIRST_NONZERO".concat(floating ? "" : " AND AND_NOT OR XOR SADD SUADD SSUB SUSUB UMIN UMAX LSHL ASHR LSHR ROL ROR"),
                    "a.lanewise(#, b)", "a.lanewise(#, b, m)", "a.lanewise(#, s)", "a.lanewise(#, s, m)");
            each("ADD MUL", "a.lanewise(#, w)", "a.lanewise(#, (E) 3)", "a.lanewise(#, a)");
            add("a.add(b).mul(c).sub(a.neg()).abs().min(b).max(s)");
            if (floating) {
                each(TRANSCENDENTAL_PAIRS, "a.lanewise(#, b)", "a.lanewise(#, b, m)");
                add("a.fma(b, c)", "a.mul(b).add(c)", "a.div(b).sqrt()");
            } else {
                for (String count : List.of("0", "1", "7", "9", "33", "-1")) each("LSHL ASHR LSHR ROL ROR", "a.lanewise(#, (E) %)".replace("%", count));
                if (species.lane.size >= 4) each("COMPRESS_BITS EXPAND_BITS", "a.lanewise(#, b)", "a.lanewise(#, b, m)");
                add("a.and(b).or(c.not())", "v = a; for { if (flag) { v = v.add(c.div(b)) } } v");
            }
            each(floating ? "FMA" : "BITWISE_BLEND", "a.lanewise(#, b, c)", "a.lanewise(#, b, c, m)", "a.lanewise(#, s, c)", "a.lanewise(#, b, s, m)");
            each("ADD MUL MIN MAX FIRST_NONZERO".concat(floating ? "" : " AND OR XOR UMIN UMAX"), "a.reduceLanes(#)", "a.reduceLanes(#, m)");
            each("ADD MAX", "a.reduceLanesToLong(#)");
        }

        void masks() {
            boolean floating = species.lane.floating();
            each("EQ NE LT LE GT GE".concat(floating ? "" : " ULT ULE UGT UGE"), "a.compare(#, b)", "a.compare(#, b, m)", "a.compare(#, s)", "a.blend(c, a.compare(#, b))");
            each("IS_DEFAULT IS_NEGATIVE".concat(floating ? " IS_FINITE IS_NAN IS_INFINITE" : ""), "a.test(#)", "a.test(#, m)");
            each("and or xor andNot eq", "m.#(k)");
            each("anyTrue allTrue trueCount firstTrue lastTrue toLong not toVector compress toArray", "m.#()", "k.#()");
            each("true false rare", "S.maskAll(#)", "a.add(b, S.maskAll(#))");
            add("a.blend(b, m)", "a.blend(s, m)", "a.compare(LT, w)", "m.laneIsSet(n)", "k.laneIsSet(0)", "m.equals(k)", "a.equals(b)",
                    "VectorMask.fromLong(S, bits)", "VectorMask.fromLong(S, bits).toLong()", "a.blend(b, VectorMask.fromLong(S, 0x5a3L))",
                    "S.indexInRange(t, length)", "m.indexInRange(t, length)", "S.indexInRange((long) t, (long) length)", "S.indexInRange(p, n).trueCount()",
                    "VectorMask.fromArray(S, flags, p)", "if (k.anyTrue()) { a } else { b }", "if (m.allTrue()) { a } else { b }");
        }

        void lanes() {
            each("n 0 LAST", "a.lane(#)", "a.withLane(#, s)", "a.slice(#)", "a.slice(#, b)", "a.slice(#, b, m)", "a.unslice(#)", "a.unslice(#, b, 1)",
                    "a.unslice(#, b, 0, m)", "shuffle.laneSource(#)");
            add("V.zero(S)", "V.broadcast(S, s)", "V.broadcast(S, w)", "a.broadcast((E) -1)", "a.addIndex(1)", "V.zero(S).addIndex(-1)", "a.compress(m)", "a.compress(k)", "a.expand(m)",
                    "a.rearrange(shuffle)", "a.rearrange(shuffle, m)", "a.rearrange(shuffle, b)", "a.rearrange(VectorShuffle.fromArray(S, wide, 0), b)",
                    "a.selectFrom(b)", "a.selectFrom(b, m)", "a.selectFrom(b, c)", "V.zero(S).addIndex(1).selectFrom(a)", "a.toShuffle()", "b.rearrange(a.toShuffle())",
                    "shuffle", "shuffle.toVector()", "shuffle.wrapIndexes()", "shuffle.checkIndexes()", "VectorShuffle.fromArray(S, wide, 0).laneIsValid()",
                    "shuffle.rearrange(S.iotaShuffle(1, 1, true))", "a.toArray()", "a.toDoubleArray()", "a.toString()");
            each("true false", "S.iotaShuffle(n, 1, #)", "a.rearrange(S.iotaShuffle(LAST, -1, #))", "a.rearrange(S.iotaShuffle(1, 2, #))");
            each("0 1", "a.rearrange(VectorShuffle.makeZip(S, #), b)", "a.rearrange(VectorShuffle.makeUnzip(S, #), b)");
        }

        /** The first and the last part of a result that is `size` bits long and is put into `room` bits. */
        static String parts(int size, int room) {
            return size == room ? "0" : "0 ".concat(Integer.toString(size > room ? size / room - 1 : 1 - room / size));
        }

        void conversions() {
            Lane from = species.lane;
            for (Species target : SPECIES) {
                Lane to = target.lane;
                String name = String.join("2", from.letter(), to.letter()), shaped = parts(species.lanes() * to.size * 8, target.bits);
                List<String> operators = new ArrayList<>();
                if (to != from) operators.add(name);
                if (to.size > from.size && !to.floating() && !from.floating()) operators.add("ZERO_EXTEND_".concat(name));
                if (to.size == from.size && to != from) operators.add("REINTERPRET_".concat(name));
                int first = texts.size();
                for (String operator : operators) {
                    if (target.bits == species.bits) each(shaped, "(@) a.convert(%, #)".replace("%", operator));
                    else each(shaped, "(@) a.convertShape(%, $, #)".replace("%", operator));
                }
                if (to == from || target.lanes() == species.lanes()) each(shaped, "(@) a.castShape($, #)");
                if (to == from || to == Lane.Byte) each(parts(species.bits, target.bits), "(@) a.reinterpretShape($, #)");
                if (target.bits == species.bits) each(to.name(), "a.reinterpretAs#s()");
                if (target.lanes() == species.lanes()) add("k.cast($)", "@.zero($).blend(1L, m.cast($))", "shuffle.cast($)");
                for (int i = first; i < texts.size(); i++) texts.set(i, texts.get(i).replace("@", to.vector()).replace("$", target.constant()));
            }
        }

        void memory() {
            add("V.fromArray(S, x, p)", "V.fromArray(S, x, p, m)", "V.fromArray(S, x, t, S.indexInRange(t, length))",
                    "a.intoArray(out, p)", "a.intoArray(out, p, m)", "a.intoArray(out, t, S.indexInRange(t, length))",
                    "V.fromArray(S, x, n, indexes, 0)", "V.fromArray(S, x, n, indexes, 0, m)", "a.intoArray(out, n, indexes, 0)", "a.intoArray(out, n, indexes, 0, m)",
                    "V.fromArray(S, out, 0, indexes, 1).add(a).intoArray(out, 1, indexes, 2); V.fromArray(S, out, 0, indexes, 1)",
                    "for { V.fromArray(S, out, 0, indexes, 0).intoArray(out, 0, k) }",
                    "v = V.fromArray(S, out, 0); a.intoArray(out, n); v; V.fromArray(S, out, 0)", "a.intoArray(out, 0); b.intoArray(out, p); c.intoArray(out, 1)",
                    "for { V.fromArray(S, out, i).add(b).intoArray(out, n) }");
            for (String order : List.of("LITTLE_ENDIAN", "BIG_ENDIAN")) {
                for (String text : List.of("V.fromMemorySegment(S, #, o, %)", "V.fromMemorySegment(S, #, o, %, m)", "a.intoMemorySegment(#, o, %)", "a.intoMemorySegment(#, o, %, m)",
                        "V.fromMemorySegment(S, #, u, %, S.indexInRange(t, length))", "a.intoMemorySegment(#, u, %, S.indexInRange(t, length))")) {
                    each("offHeap overBytes overLongs", text.replace("%", order));
                }
            }
            each("offHeap overBytes", "v = V.fromMemorySegment(S, #, 0L, LITTLE_ENDIAN); #.set(JAVA_BYTE, 1L, (byte) n); v; V.fromMemorySegment(S, #, 0L, LITTLE_ENDIAN)",
                    "#.get(JAVA_BYTE, 1L); a.intoMemorySegment(#, 0L, LITTLE_ENDIAN); #.get(JAVA_BYTE, 1L)");
            if (species.lane == Lane.Short) add("V.fromCharArray(S, chars, p)", "V.fromCharArray(S, chars, p, m)", "a.intoCharArray(chars, 1)", "a.intoCharArray(chars, 1, m)");
            if (species.lane == Lane.Byte) add("V.fromBooleanArray(S, flags, p)", "V.fromBooleanArray(S, flags, p, m)", "a.intoBooleanArray(booleans, 1)", "a.intoBooleanArray(booleans, 1, m)");
        }

        /** Each is tried with a vector, a mask and a shuffle: `#` makes one, and `%` another from `v`. */
        void lifetimes() {
            String[][] kinds = {{"a.add(b)", "v.mul(c).sub(a)"}, {"k", "v.xor(m)"}, {"S.iotaShuffle(n, 1, true)", "v.rearrange(S.iotaShuffle(1, 1, true))"}};
            for (String[] kind : kinds) {
                for (String text : List.of("v = #; call(); %", "v = #; for { v = % } v", "v = #; for { call(); v = % } v", "v = #; for { for { v = % } } v",
                        "v = #; for { if (m.laneIsSet(i)) { v = % } } v", "v = #; r = %; for { q = v; v = r; r = q } v; r",
                        "v = #; if (flag) { v = % } v", "v = #; if (rare) { call() } %", "v = #; r = %; if (rare) { keep(v) } v; r",
                        "v = #; for { v = %; if (rare) { keep(v) } } v", "v = #; keep(v); %", "v = #; for { v = %; keep(v) } v",
                        "v = #; if (flag) { keep(v) } %", "keep(#); call(); v = #; v = kept(); %", "v = #; keep(%); call(); if (flag) { v = kept() } %",
                        "v = #; try { fail(rare); v = % } catch { call() } v", "v = #; if (rare) { collect() } %")) {
                    add(text.replace("#", kind[0]).replace("%", kind[1]));
                }
            }
            // More vectors than there are registers.
            StringBuilder make = new StringBuilder("v0 = a; "), use = new StringBuilder("v0");
            for (int i = 1; i < 36; i++) {
                make.append("v").append(i).append(" = v").append(i - 1).append(i % 2 == 0 ? ".add(b); " : ".sub(c); ");
                use.append(i % 2 == 0 ? ".add(v" : ".sub(v").append(i).append(")");
            }
            for (String between : List.of("", "call(); ", "if (rare) { call() } ")) add(String.join("", make, between, use));
        }
    }

    /** The arguments of a case's method, by their names in its text. */
    record Inputs(Object x, Object y, Object z, Object s, boolean[] flags, int[] indexes, int[] wide, int n, int p, int t, int length,
            long o, long u, long w, long bits, boolean flag, boolean rare) {
        static final long[] EDGES = {0, 1, -1, 2, 7, 8, 15, 16, 31, 32, 63, 64, 127, -128, 255, 32767, -32768, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE,
                // By way of a double, these would be rounded to the wrong float.
                (1L << 62) + (1L << 38) + 1, -(1L << 54) - (3L << 30) + 1};
        static final double[] FLOATING_EDGES = {Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Float.MIN_VALUE, Float.MAX_VALUE, -1e300, 0.5, 0x1p63, -0x1p63, 0x1.fffffffffffffp62, -1};
        /** Any sum or product of these is the same in any order. */
        static final double[] EXACT = {1, 1, -1, 2, -2, 0.5, 4, -0.25};

        static void fill(Random random, Lane lane, Object array, int i, boolean exact, boolean zeros) {
            long bits = random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextLong() >> random.nextInt(64);
            if (!zeros && (byte) bits == 0) bits++;
            double real = exact ? (random.nextInt(40) == 0 ? FLOATING_EDGES[random.nextInt(5)] : EXACT[random.nextInt(EXACT.length)])
                    : random.nextInt(5) == 0 ? FLOATING_EDGES[random.nextInt(FLOATING_EDGES.length)] : random.nextBoolean() ? bits : random.nextInt(-999, 999) / 70.0;
            switch (lane) {
                case Byte -> ((byte[]) array)[i] = (byte) bits;
                case Short -> ((short[]) array)[i] = (short) bits;
                case Int -> ((int[]) array)[i] = (int) bits;
                case Long -> ((long[]) array)[i] = bits;
                case Float -> ((float[]) array)[i] = (float) real;
                case Double -> ((double[]) array)[i] = real;
            }
        }

        static Inputs of(Random random, Species species, boolean exact, boolean wild) {
            Lane lane = species.lane;
            int lanes = species.lanes(), length = 2 * lanes + 3, density = random.nextInt(6), single = random.nextInt(lanes);
            Object x = Array.newInstance(lane.type, length), y = Array.newInstance(lane.type, length), z = Array.newInstance(lane.type, length);
            boolean[] flags = new boolean[length];
            int[] indexes = new int[length], wide = new int[length];
            boolean zeros = wild && random.nextBoolean(), strays = wild && random.nextBoolean();
            for (int i = 0; i < length; i++) {
                fill(random, lane, y, i, exact, zeros);
                fill(random, lane, z, i, exact, true);
                if (random.nextInt(4) == 0) System.arraycopy(y, i, x, i, 1);
                else fill(random, lane, x, i, exact, true);
                flags[i] = density == 0 ? i == single : density == 1 || density > 2 && random.nextBoolean();
                indexes[i] = strays && i == single ? random.nextInt(-2 * length, 2 * length) : random.nextInt(lanes);
                wide[i] = random.nextInt(-lanes, 2 * lanes);
            }
            int n = random.nextInt(lanes), p = random.nextInt(length - lanes + 1), t = random.nextInt(length - lanes - 1, length + 1);
            if (wild && random.nextBoolean()) {
                n = new int[] {-1, lanes, lanes + 1, length, Integer.MIN_VALUE}[random.nextInt(5)];
                p = new int[] {-1, -lanes, length - lanes + 1, length - 1, length, Integer.MAX_VALUE}[random.nextInt(6)];
                t = random.nextInt(-lanes, length + lanes);
            }
            long o = (long) p * lane.size - (p > 0 ? random.nextInt(lane.size) : 0), w = wild ? EDGES[random.nextInt(EDGES.length)] : random.nextInt(-128, 128);
            return new Inputs(x, y, z, Array.get(y, random.nextInt(length)), flags, indexes, wide, n, p, t, length, o, (long) t * lane.size, w,
                    random.nextLong(), random.nextBoolean(), wild && random.nextBoolean());
        }
    }

    // What the generated methods use. A statement's value goes to the next 64 bytes of the array for its type.
    public static byte[] bytes;
    public static short[] shorts;
    public static int[] ints;
    public static long[] longs;
    public static float[] floats;
    public static double[] doubles;
    public static boolean[] booleans;
    public static char[] chars;
    static Object kept;
    static long checksum;
    static final double[] SCRATCH = new double[40];

    public static void note(long value) { checksum = mix(checksum, value); }

    public static void note(double value) { note(Double.doubleToLongBits(value)); }

    public static void note(Object value) {
        if (value instanceof byte[] array) for (byte each : array) note(each);
        else if (value instanceof short[] array) for (short each : array) note(each);
        else if (value instanceof char[] array) for (char each : array) note(each);
        else if (value instanceof int[] array) for (int each : array) note(each);
        else if (value instanceof long[] array) for (long each : array) note(each);
        else if (value instanceof float[] array) for (float each : array) note(each);
        else if (value instanceof double[] array) for (double each : array) note(each);
        else if (value instanceof boolean[] array) for (boolean each : array) note(each ? 1 : 0);
        else note(String.valueOf(value).hashCode());
    }

    public static void keep(Object value) { kept = value; }

    public static Object kept() { return kept; }

    /** Leaves compiled code, and uses vector registers. */
    public static void call() {
        Arrays.fill(SCRATCH, StrictMath.sqrt(checksum & 255));
        Array.getDouble(SCRATCH.clone(), 1);
        Thread.yield();
    }

    public static void collect() { System.gc(); }

    public static void fail(boolean really) {
        if (really) throw new IllegalStateException();
    }

    /**
     * Turns a case into bytecode. Its expressions are Java's calls, casts and literals, with no conversion of arguments. `v = ...`
     * declares or assigns a variable, `for { }` counts `i` from 0 to `n & 63`, and the value of any other statement is a result.
     * The names are those of {@link Inputs}, `out`, a segment, the constants of VectorOperators, and the abbreviations below.
     */
    static class Translator {
        static final String PACKAGE = "jdk.incubator.vector.";
        static final List<String> SEGMENTS = List.of("offHeap", "overBytes", "overLongs");
        static final Map<String, String> ABBREVIATIONS = Map.of("a", "V.fromArray(S, x, 0)", "b", "V.fromArray(S, y, 0)", "c", "V.fromArray(S, z, 0)",
                "m", "VectorMask.fromArray(S, flags, 0)", "k", "a.lt(b)", "shuffle", "VectorShuffle.fromArray(S, indexes, 0)");
        static final Map<Class<?>, Method[]> METHODS = new HashMap<>();

        record Variable(Class<?> type, int slot) {}

        final Species species;
        final CodeBuilder code;
        final List<String> tokens = new ArrayList<>();
        final Map<String, Variable> variables = new HashMap<>();
        /** The arrays of results that the case writes. */
        final Set<Field> written;
        int next, results;

        static Class<?>[] parameters(Lane lane) {
            List<Class<?>> types = new ArrayList<>(List.of(lane.type.arrayType(), MemorySegment.class));
            for (var component : Inputs.class.getRecordComponents()) {
                types.add(component.getName().equals("s") ? lane.type : component.getType() == Object.class ? lane.type.arrayType() : component.getType());
            }
            return types.toArray(new Class<?>[0]);
        }

        static ClassDesc describe(Class<?> type) { return ClassDesc.ofDescriptor(type.descriptorString()); }

        static MethodTypeDesc describe(Class<?> result, Class<?>[] parameters) {
            ClassDesc[] described = new ClassDesc[parameters.length];
            for (int i = 0; i < described.length; i++) described[i] = describe(parameters[i]);
            return MethodTypeDesc.of(describe(result), described);
        }

        Translator(Species species, String text, CodeBuilder code, Set<Field> written) {
            this.species = species;
            this.code = code;
            this.written = written;
            Class<?>[] types = parameters(species.lane);
            var components = Inputs.class.getRecordComponents();
            variables.put("out", new Variable(types[0], 0));
            for (String segment : SEGMENTS) variables.put(segment, new Variable(types[1], 1));
            for (int i = 2; i < types.length; i++) variables.put(components[i - 2].getName(), new Variable(types[i], code.parameterSlot(i)));
            tokenize(text);
            tokens.add("}");
            try {
                statements();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(text, e);
            }
            code.return_();
        }

        void tokenize(String text) {
            for (StringTokenizer words = new StringTokenizer(text, " .,;=(){}", true); words.hasMoreTokens();) {
                String word = words.nextToken();
                switch (word) {
                    case " ", ";" -> {}
                    case "S" -> tokenize(species.constant());
                    case "V" -> tokens.add(species.lane.vector());
                    case "E" -> tokens.add(species.lane.type.getName());
                    case "LAST" -> tokens.add(Integer.toString(species.lanes() - 1));
                    default -> {
                        if (ABBREVIATIONS.containsKey(word)) tokenize(ABBREVIATIONS.get(word));
                        else tokens.add(word);
                    }
                }
            }
        }

        boolean take(String token) {
            boolean found = tokens.get(next).equals(token);
            if (found) next++;
            return found;
        }

        void expect(String token) {
            if (!take(token)) throw new AssertionError(tokens.subList(0, next) + " should go on with " + token);
        }

        void statements() throws ReflectiveOperationException {
            while (!take("}")) statement();
        }

        void block() throws ReflectiveOperationException {
            expect("{");
            statements();
        }

        void statement() throws ReflectiveOperationException {
            Label other = code.newLabel(), end = code.newLabel();
            if (take("if")) {
                expect("(");
                expression();
                expect(")");
                code.ifeq(other);
                block();
                code.goto_(end).labelBinding(other);
                if (take("else")) block();
            } else if (take("for")) {
                int i = code.allocateLocal(TypeKind.INT);
                variables.put("i", new Variable(int.class, i));
                code.iconst_0().istore(i).labelBinding(other).iload(i).iload(variables.get("n").slot).bipush(63).iand().if_icmpgt(end);
                block();
                code.iinc(i, 1).goto_(other);
            } else if (take("try")) {
                Label start = code.newBoundLabel();
                block();
                expect("catch");
                code.goto_(end).labelBinding(other).exceptionCatchAll(start, other, other).pop();
                block();
            } else if (tokens.get(next + 1).equals("=")) {
                String name = tokens.get(next);
                next += 2;
                Class<?> type = expression();
                if (!variables.containsKey(name)) variables.put(name, new Variable(type, code.allocateLocal(TypeKind.REFERENCE)));
                Variable variable = variables.get(name);
                if (type != variable.type) code.checkcast(describe(variable.type));
                code.astore(variable.slot);
            } else {
                result(expression());
            }
            code.labelBinding(end);
        }

        void result(Class<?> type) throws ReflectiveOperationException {
            if (type == void.class) return;
            String name = type.getSimpleName();
            if (name.equals("Vector")) {
                type = Class.forName(PACKAGE.concat(name = species.lane.vector()));
                code.checkcast(describe(type));
            }
            if (name.contains("Vector")) {
                Lane lane = name.endsWith("Vector") ? Lane.valueOf(name.replace("Vector", "")) : null;
                Class<?> array = field(RandomVectors.class, lane != null ? lane.type.getName().concat("s") : name.endsWith("Mask") ? "booleans" : "ints");
                code.loadConstant(results++ * (lane == null ? 64 : 64 / lane.size));
                invoke(type, "intoArray", List.of(array, int.class));
            } else {
                Class<?> wide = !type.isPrimitive() ? Object.class : type == float.class || type == double.class ? double.class : long.class;
                if (type.isPrimitive()) code.conversion(TypeKind.from(type).asLoadable(), TypeKind.from(wide));
                invoke(RandomVectors.class, "note", List.of(wide));
            }
        }

        Class<?> field(Class<?> owner, String name) throws NoSuchFieldException {
            Field field = owner.getField(name);
            if (owner == RandomVectors.class) written.add(field);
            code.getstatic(describe(owner), name, describe(field.getType()));
            return field.getType();
        }

        /** Calls the method that takes these arguments and has the narrowest result, as javac would. */
        Class<?> invoke(Class<?> owner, String name, List<Class<?>> arguments) throws NoSuchMethodException {
            Method best = null;
            for (Method method : METHODS.computeIfAbsent(owner, Class::getMethods)) {
                boolean fits = method.getParameterCount() == arguments.size() && method.getName().equals(name);
                for (int i = 0; fits && i < arguments.size(); i++) fits = method.getParameterTypes()[i].isAssignableFrom(arguments.get(i));
                if (fits && (best == null || best.getReturnType().isAssignableFrom(method.getReturnType()))) best = method;
            }
            if (best == null) throw new NoSuchMethodException(owner + "." + name + arguments);
            MethodTypeDesc type = describe(best.getReturnType(), best.getParameterTypes());
            if (Modifier.isStatic(best.getModifiers())) code.invokestatic(describe(owner), name, type);
            else if (owner.isInterface()) code.invokeinterface(describe(owner), name, type);
            else code.invokevirtual(describe(owner), name, type);
            return best.getReturnType();
        }

        Class<?> member(Class<?> owner, String name) throws ReflectiveOperationException {
            if (!take("(")) return field(owner, name);
            List<Class<?>> arguments = new ArrayList<>();
            for (; !take(")"); take(",")) arguments.add(expression());
            return invoke(owner, name, arguments);
        }

        Class<?> expression() throws ReflectiveOperationException {
            Class<?> type = primary(tokens.get(next++));
            while (take(".")) type = member(type, tokens.get(next++));
            return type;
        }

        Class<?> primary(String word) throws ReflectiveOperationException {
            if (word.equals("(")) {
                String name = tokens.get(next++);
                expect(")");
                Class<?> from = expression(), to = from.isPrimitive() ? Class.forPrimitiveName(name) : Class.forName(PACKAGE.concat(name));
                if (to.isPrimitive()) code.conversion(TypeKind.from(from), TypeKind.from(to));
                else code.checkcast(describe(to));
                return to;
            }
            if (word.equals("true") || word.equals("false")) {
                code.loadConstant(word.equals("true") ? 1 : 0);
                return boolean.class;
            }
            if (!Character.isLetter(word.charAt(0))) {
                if (word.endsWith("L")) code.loadConstant(Long.decode(word.replace("L", "")));
                else code.loadConstant(Integer.parseInt(word));
                return word.endsWith("L") ? long.class : int.class;
            }
            Variable variable = variables.get(word);
            if (variable != null) {
                code.loadLocal(TypeKind.from(variable.type), variable.slot);
                return variable.type;
            }
            if (word.contains("Vector")) return Class.forName(PACKAGE.concat(word));
            if (Character.isLowerCase(word.charAt(0))) return member(RandomVectors.class, word);
            return field(word.endsWith("_ENDIAN") ? ByteOrder.class : word.startsWith("JAVA_") ? ValueLayout.class : Class.forName(PACKAGE.concat("VectorOperators")), word);
        }
    }

    /** The function of StrictMath that the case approximates, if any. */
    static Method approximated(String text) throws NoSuchMethodException {
        if (!text.startsWith("a.lanewise(")) return null;
        String operator = new StringTokenizer(text.substring("a.lanewise(".length()), ",)").nextToken(), name = operator.toLowerCase(Locale.ROOT);
        if (List.of(Cases.TRANSCENDENTAL.split(" ")).contains(operator)) return StrictMath.class.getMethod(name, double.class);
        return List.of(Cases.TRANSCENDENTAL_PAIRS.split(" ")).contains(operator) ? StrictMath.class.getMethod(name, double.class, double.class) : null;
    }

    /** Such a function may err a little, so a result that is near StrictMath's counts as StrictMath's. */
    static void forgive(Method function, Species species, Inputs inputs) throws ReflectiveOperationException {
        for (int i = 0; i < species.lanes(); i++) {
            double x = Array.getDouble(inputs.x, i), y = Array.getDouble(inputs.y, i);
            double strict = (double) (function.getParameterCount() == 1 ? function.invoke(null, x) : function.invoke(null, x, y));
            if (strict == 0 || !Float.isFinite((float) strict) && species.lane == Lane.Float || !Double.isFinite(strict)) continue;
            if (species.lane == Lane.Float && Math.abs(floats[i] - strict) <= 3 * Math.ulp((float) strict)) floats[i] = (float) strict;
            if (species.lane == Lane.Double && Math.abs(doubles[i] - strict) <= 3 * Math.ulp(strict)) doubles[i] = strict;
        }
    }

    static MemorySegment segment(String text, Random random, int size) {
        if (Translator.SEGMENTS.stream().noneMatch(text::contains)) return null;
        byte[] contents = new byte[size];
        random.nextBytes(contents);
        MemorySegment source = MemorySegment.ofArray(contents);
        if (text.contains("overBytes")) return source;
        return (text.contains("offHeap") ? Arena.ofAuto().allocate(size + 8) : MemorySegment.ofArray(new long[size / 8 + 2])).asSlice(8, size).copyFrom(source);
    }

    static final Map<List<Object>, Inputs[]> INPUTS = new HashMap<>();

    static long run(Species species, String text, int dataSeed) throws Exception {
        Lane lane = species.lane;
        Class<?>[] parameters = Translator.parameters(lane);
        Set<Field> written = new LinkedHashSet<>();
        Method entry = new Loader().build("Generated", c -> c.withFlags(ACC_PUBLIC).withMethodBody("run", Translator.describe(void.class, parameters), ACC_PUBLIC | ACC_STATIC,
                code -> new Translator(species, text, code, written))).loadClass("Generated").getMethod("run", parameters);
        for (Field field : written) {
            Class<?> element = field.getType().componentType();
            field.set(null, Array.newInstance(element, element == long.class || element == double.class ? 24 : element == float.class ? 48 : 132));
        }
        boolean exact = lane.floating() && text.contains("reduceLanes");
        Inputs[] calls = INPUTS.computeIfAbsent(List.of(SPECIES.indexOf(species), exact, dataSeed), _ -> {
            Random random = new Random(dataSeed * 0x9E3779B97F4A7C15L + SPECIES.indexOf(species));
            Inputs[] made = new Inputs[CALLS];
            for (int call = 0; call < CALLS; call++) made[call] = Inputs.of(random, species, exact, call >= CALM_CALLS);
            return made;
        });
        Method function = approximated(text);
        Random random = new Random(dataSeed);
        checksum = 0;
        for (int call = 0; call < CALLS; call++) {
            Inputs in = calls[call];
            Object out = Array.newInstance(lane.type, in.length);
            System.arraycopy(in.z, 0, out, 0, in.length);
            MemorySegment segment = segment(text, random, in.length * lane.size);
            if (text.contains("fromCharArray")) Arrays.setAll(new int[chars.length], i -> chars[i] = (char) random.nextInt());
            kept = null;
            try {
                entry.invoke(null, out, segment != null && in.rare && in.flag ? segment.asReadOnly() : segment, in.x, in.y, in.z, in.s, in.flags, in.indexes, in.wide,
                        in.n, in.p, in.t, in.length, in.o, in.u, in.w, in.bits, in.flag, in.rare);
            } catch (InvocationTargetException e) {
                if (call < CALM_CALLS || !(e.getCause() instanceof RuntimeException)) throw new AssertionError(name(species, text), e.getCause());
                note(e.getCause().getClass().getName());
            }
            if (function != null) forgive(function, species, in);
            for (Field field : written) note(field.get(null));
            if (text.contains("out")) note(out);
            if (segment != null) note(segment.toArray(ValueLayout.JAVA_BYTE));
            if (kept != null) note(kept);
        }
        return checksum;
    }

    static String name(Species species, String text) { return String.join("", species.lane.name(), Integer.toString(species.bits), " ", text); }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, count = args.length > 1 ? Integer.parseInt(args[1]) : 120;
        List<List<String>> cases = new ArrayList<>();
        for (Species species : SPECIES) cases.add(new Cases(species).texts);
        if (System.getProperty("cases") != null) {
            Pattern wanted = Pattern.compile(System.getProperty("cases"));
            int matches = 0;
            for (Species species : SPECIES) {
                for (String text : cases.get(SPECIES.indexOf(species))) {
                    if (!wanted.matcher(name(species, text)).find()) continue;
                    matches++;
                    show(first, name(species, text), run(species, text, first));
                }
            }
            if (matches == 0) throw new IllegalArgumentException("no case matches " + wanted);
            return;
        }
        // The species take turns, and each strides through its cases by a prime, so that any range of seeds has all sorts.
        for (int seed = first; seed < first + count; seed++) {
            int which = seed % SPECIES.size(), turn = seed / SPECIES.size();
            List<String> texts = cases.get(which);
            String text = texts.get((int) ((turn * 7919L + which * 53) % texts.size()));
            show(seed, name(SPECIES.get(which), text), run(SPECIES.get(which), text, turn / texts.size()));
        }
    }
}
