import static harness.Show.show;

import harness.Loader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/** Class files that are assembled byte by byte, each wrong, or nearly so, in one way. */
public class FormatErrors {
    static final int PUBLIC = 0x1, STATIC = 0x8, FINAL = 0x10, INTERFACE = 0x600, NATIVE = 0x100;
    static final ByteBuffer BUFFER = ByteBuffer.allocate(4096);

    // One loader for thousands of classes, which then need distinct names, keeps the heap small for the stress modes.
    static final Loader LOADER = new Loader();
    static int samples;

    /** Joins integers, as two bytes each, and arrays of bytes. */
    static byte[] bytes(Object... parts) {
        BUFFER.clear();
        for (Object part : parts) {
            if (part instanceof Integer n) BUFFER.putShort(n.shortValue()); else BUFFER.put((byte[]) part);
        }
        return Arrays.copyOf(BUFFER.array(), BUFFER.position());
    }

    static byte[] raw(int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) bytes[i] = (byte) values[i];
        return bytes;
    }

    static byte[] counted(List<byte[]> items) { return bytes(items.size(), bytes(items.toArray())); }

    static class File {
        final List<byte[]> pool = new ArrayList<>(), interfaces = new ArrayList<>(), fields = new ArrayList<>(),
                methods = new ArrayList<>(), attributes = new ArrayList<>();
        int minor, major = 69, flags = PUBLIC, self = type("Sample".concat(Integer.toString(samples++))), parent = type("java/lang/Object");

        int entry(int tag, Object... operands) {
            pool.add(bytes(raw(tag), bytes(operands)));
            return pool.size();
        }
        int text(String text) { return entry(1, text.length(), text.getBytes(StandardCharsets.ISO_8859_1)); }
        int type(String name) { return entry(7, text(name)); }
        int member(int tag, String name, String descriptor) { return entry(tag, self, entry(12, text(name), text(descriptor))); }
        int handle(int kind, int member) { return entry(15, raw(kind), member); }

        byte[] attribute(String name, Object... body) { return bytes(text(name), 0, bytes(body).length, bytes(body)); }
        byte[] code(int locals, byte[] handlers, byte[]... nested) {
            return attribute("Code", 1, locals, 0, 2, raw(0x01, 0xbf), handlers, counted(List.of(nested)));
        }
        void add(String name, Object... body) { attributes.add(attribute(name, body)); }
        void field(int flags, String name, String type, byte[]... nested) { fields.add(bytes(flags, text(name), text(type), counted(List.of(nested)))); }
        void method(int flags, String name, String type, byte[]... nested) { methods.add(bytes(flags, text(name), text(type), counted(List.of(nested)))); }
        void body(byte[] handlers, byte[]... nested) { method(STATIC, "m", "()V", code(2, handlers, nested)); }

        byte[] build() {
            return bytes(0xcafe, 0xbabe, minor, major, pool.size() + 1, bytes(pool.toArray()), flags, self, parent,
                    counted(interfaces), counted(fields), counted(methods), counted(attributes));
        }
    }

    static final byte[] NONE = bytes(0);

    static Throwable define(byte[] bytes) {
        try {
            LOADER.define(null, bytes);
            return null;
        } catch (LinkageError e) {
            return e;
        }
    }

    static Throwable define(int major, Consumer<File> edit) {
        File file = new File();
        file.major = major;
        edit.accept(file);
        return define(file.build());
    }

    static String outcome(Throwable thrown) { return thrown == null ? "ok" : thrown.getClass().getSimpleName(); }

    /** Shows the versions at which the outcome changes. */
    static void check(String label, Consumer<File> edit) {
        List<String> changes = new ArrayList<>();
        String previous = "";
        for (int major : new int[] {47, 48, 49, 50, 51, 52, 55, 60, 61}) {
            String outcome = outcome(define(major, edit));
            if (!outcome.equals(previous)) changes.add(Integer.toString(major).concat(" ").concat(outcome));
            previous = outcome;
        }
        show(label, changes);
    }

    static void outline() {
        File file = new File();
        file.body(NONE);
        byte[] whole = file.build();
        for (int size = 0; size < whole.length; size += 3) show(size, define(Arrays.copyOf(whole, size)));
        show(define(Arrays.copyOf(whole, whole.length + 1)));
        show(define(bytes(0xcafe, 0xf00d, 0, 69)));
        for (int major : new int[] {44, 55, 56, 69, 70}) {
            for (int minor : new int[] {0, 3, 0xffff}) show(outcome(define(major, f -> f.minor = minor)));
        }
        check("this is text", f -> f.self = 1);
        check("this is an array", f -> f.self = f.type("[I"));
        check("no superclass", f -> f.parent = 0);
        check("array as superclass", f -> f.parent = f.type("[I"));
        check("own superclass", f -> f.parent = f.self);
        check("interface with a superclass", f -> { f.flags = INTERFACE; f.parent = f.type("java/lang/Number"); });
        check("interface twice", f -> f.interfaces.addAll(List.of(bytes(f.type("java/lang/Runnable")), bytes(f.type("java/lang/Runnable")))));
        check("module", f -> { f.flags = 0x8000; f.entry(19, 1); });
    }

    static void constants() {
        for (int tag : new int[] {0, 2, 7, 8, 13, 16, 19, 20, 21}) check("short entry", f -> f.entry(tag, f.text("()V")));
        check("long at the end", f -> f.entry(5, 0, 0, 0, 1));
        check("index out of range", f -> f.entry(8, 999));
        for (String text : List.of("\0", "\u00c0\u0080", "\u00c1\u0081", "\u00e0\u0081\u0081", "\u00ed\u00a0\u0080", "\u00f0\u009f\u0098\u0080", "long enough \u0080", "\u00c3")) {
            check("encoding", f -> f.text(text));
        }
        for (String name : List.of("", "a.b", "a;", "a//b", "a-b", "1a", "<x>", "[", "[V", "[La;", "[L;", "[La", "[".repeat(255).concat("I"), "[".repeat(256).concat("I"))) {
            check("class name", f -> f.type(name));
        }
        for (String name : List.of("", "a/b", "a b", "<x>", "<init>", "<clinit>")) {
            check(name.concat(" as a field"), f -> f.member(9, name, "I"));
            check(name.concat(" as a method"), f -> f.member(10, name, "()V"));
            check(name.concat(" with a result"), f -> f.member(10, name, "()I"));
        }
        for (String descriptor : List.of("", "V", "II", "La;", "()", "(V)V", "()VV", "(I", "(La)b;)[J")) {
            check(descriptor.concat(" of a field"), f -> f.member(9, "x", descriptor));
            check(descriptor.concat(" of a method"), f -> f.member(11, "x", descriptor));
        }
        for (int kind = 0; kind <= 10; kind++) {
            int k = kind;
            check("handle of a field", f -> f.handle(k, f.member(9, "x", "I")));
            check("handle of an interface method", f -> f.handle(k, f.member(11, "x", "()V")));
            check("handle of a constructor", f -> f.handle(k, f.member(10, "<init>", "()V")));
        }
        for (int tag : new int[] {17, 18}) {
            for (int count = 0; count < 3; count++) {
                int index = count;
                check("bootstrap index", f -> {
                    f.entry(tag, index % 2, f.entry(12, f.text("x"), f.text(tag == 17 ? "I" : "()V")));
                    if (index < 2) f.add("BootstrapMethods", 1, f.handle(6, f.member(10, "m", "()V")), 1, f.self);
                });
            }
        }
        check("bootstrap argument", f -> f.add("BootstrapMethods", 1, f.handle(6, f.member(10, "m", "()V")), 1, 1));
    }

    /** Toggles one or two flags of `base` in many ways, and shows a row of verdicts. */
    static void flags(String label, int base, ObjIntConsumer<File> edit) {
        for (int major : new int[] {48, 51, 60, 69}) {
            StringBuilder row = new StringBuilder();
            for (int bit = 0; bit < 16; bit++) {
                for (int other : new int[] {0, 0x1, 0x10, 0x400}) {
                    int flags = base ^ 1 << bit ^ other;
                    row.append(outcome(define(major, f -> edit.accept(f, flags))).charAt(0));
                }
            }
            show(label, major, row);
        }
    }

    static void method(File file, int flags, String name) {
        boolean hasCode = (flags & 0x500) == 0;
        file.method(flags, name, "()V", hasCode ? new byte[][] {file.code(1, NONE)} : new byte[0][]);
    }

    static void members() {
        flags("class", 0, (f, flags) -> f.flags = flags);
        flags("interface", INTERFACE, (f, flags) -> f.flags = flags);
        flags("field", 0, (f, flags) -> f.field(flags, "x", "I"));
        flags("constant", PUBLIC | STATIC | FINAL, (f, flags) -> { f.flags = INTERFACE; f.field(flags, "x", "I"); });
        flags("interface method", PUBLIC, (f, flags) -> { f.flags = INTERFACE; method(f, flags, "m"); });
        for (String name : List.of("m", "<init>", "<clinit>")) flags(name, 0, (f, flags) -> method(f, flags, name));
        check("field twice", f -> { f.field(0, "x", "I"); f.field(0, "x", "J"); f.field(STATIC, "x", "I"); });
        check("method twice", f -> { method(f, 0, "m"); method(f, NATIVE, "m"); });
        check("initialiser with a parameter", f -> f.method(STATIC, "<clinit>", "(I)V", f.code(1, NONE)));
        check("constructor of an interface", f -> { f.flags = INTERFACE; method(f, PUBLIC, "<init>"); });
        for (int flags : new int[] {NATIVE, NATIVE | STATIC}) check("255 slots", f -> f.method(flags, "m", "(I".concat("J".repeat(127)).concat(")V")));
        for (String type : List.of("Z", "J", "Ljava/lang/Object;")) {
            check("int constant", f -> f.field(STATIC, "x", type, f.attribute("ConstantValue", f.entry(3, 0, 1))));
        }
        check("constant of an instance field", f -> f.field(0, "x", "I", f.attribute("ConstantValue", 999, 0)));
    }

    static void code() {
        check("no code", f -> f.method(0, "m", "()V"));
        check("native with code", f -> f.method(NATIVE, "m", "()V", f.code(1, NONE)));
        check("code twice", f -> f.method(0, "m", "()V", f.code(1, NONE), f.code(1, NONE)));
        check("empty code", f -> f.method(0, "m", "()V", f.attribute("Code", 1, 1, 0, 0, 0, 0)));
        check("too few locals", f -> f.method(0, "m", "(J)V", f.code(2, NONE)));
        for (int[] h : new int[][] {{0, 2, 1, 0}, {1, 1, 1, 0}, {0, 3, 1, 0}, {0, 2, 2, 0}, {0, 2, 1, 1}}) {
            check("handler", f -> f.body(bytes(1, h[0], h[1], h[2], h[3])));
        }
        check("line beyond the code", f -> f.body(NONE, f.attribute("LineNumberTable", 1, 2, 7)));
        for (int[] v : new int[][] {{0, 2, 0}, {2, 0, 0}, {1, 2, 0}, {0, 2, 1}}) {
            check("variable", f -> f.body(NONE, f.attribute("LocalVariableTable", 1, v[0], v[1], f.text("x"), f.text("J"), v[2])));
        }
        check("variable twice", f -> {
            byte[] table = f.attribute("LocalVariableTable", 1, 0, 2, f.text("x"), f.text("I"), 0);
            f.body(NONE, table, table);
        });
        check("type of no variable", f -> f.body(NONE, f.attribute("LocalVariableTable", 1, 0, 2, f.text("x"), f.text("I"), 0),
                f.attribute("LocalVariableTypeTable", 1, 0, 2, f.text("y"), f.text("TT;"), 0)));
        check("two stack maps", f -> f.body(NONE, f.attribute("StackMapTable", 0), f.attribute("StackMapTable", 0)));
    }

    static void attributes() {
        for (String name : List.of("SourceFile", "SourceDebugExtension", "Signature", "Synthetic", "Deprecated", "InnerClasses", "NestHost",
                "NestMembers", "PermittedSubclasses", "Record", "BootstrapMethods", "RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations",
                "RuntimeVisibleTypeAnnotations", "RuntimeInvisibleTypeAnnotations", "RuntimeInvisibleParameterAnnotations", "AnnotationDefault",
                "Exceptions", "Unknown")) {
            int value = name.equals("SourceFile") || name.equals("Signature") ? 1 : name.equals("NestHost") ? 2 : 0;
            check(name, f -> f.add(name, value));
            check("  twice", f -> { f.add(name, value); f.add(name, value); });
            check("  too long", f -> f.add(name, value, 0));
            check("  twice in a method", f -> f.method(NATIVE, "m", "()V", f.attribute(name, value), f.attribute(name, value)));
        }
        check("host and members", f -> { f.add("NestHost", f.self); f.add("NestMembers", 0); });
        check("sealed and final", f -> { f.flags = FINAL; f.add("PermittedSubclasses", 1, f.self); });
        check("enclosed in nothing", f -> f.add("EnclosingMethod", 0, 0));
        check("own outer class", f -> f.add("InnerClasses", 1, f.self, f.self, 0, 0));
        check("inner class twice", f -> f.add("InnerClasses", 2, f.self, 0, 0, 0, f.self, 0, 0, 0));
        check("classes within each other", f -> f.add("InnerClasses", 2, f.self, f.parent, 1, 0, f.parent, f.self, 1, 0));
        check("void component", f -> f.add("Record", 1, f.text("x"), f.text("V"), 0));
        check("parameters miscounted", f -> f.method(NATIVE, "m", "()V", f.attribute("MethodParameters", raw(2), 0, 0)));
    }

    public static void main(String[] args) {
        outline();
        constants();
        members();
        code();
        attributes();
    }
}
