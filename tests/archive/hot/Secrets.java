import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongUnaryOperator;

/**
 * Makes a constant of each kind from the key in its environment, and runs until all are compiled.
 * Given a file, it names the kinds that it finds there.
 */
public class Secrets {
    enum Kind {
        STATIC, RECORD, CAPTURE, BOX, BOUND, LENGTH, HASH, GENERATED, HIDDEN, LITERAL;

        int secret() {
            return this == LITERAL ? 0x5ec4e7ab : this == LENGTH ? 0x1a0000 + KEY % 0xffff
                : this == HASH ? ("key" + KEY).hashCode() : KEY * (0x9e3779b9 + 2 * ordinal());
        }
    }

    record Holder(int value) {}

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final int KEY = Integer.parseInt(System.getenv("KEY"));
    static final int STATIC = Kind.STATIC.secret();
    static final Holder RECORD = new Holder(Kind.RECORD.secret());
    static final LongUnaryOperator CAPTURE = capture(Kind.CAPTURE.secret());
    static final Integer BOX = Kind.BOX.secret();
    static final byte[] LENGTH = new byte[Kind.LENGTH.secret()];
    static final String HASH = "key" + KEY;
    static final MethodHandle BOUND;
    static final LongUnaryOperator GENERATED, HIDDEN;
    // This one is in the class file, and shows that the search can find a folded value.
    static final int LITERAL;

    static {
        LITERAL = 0x5ec4e7ab;
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            BOUND = MethodHandles.insertArguments(
                lookup.findStatic(Secrets.class, "mix", MethodType.methodType(long.class, long.class, int.class)), 1, Kind.BOUND.secret());
            GENERATED = instance(new Loader().define(generate(Kind.GENERATED)));
            HIDDEN = instance(lookup.defineHiddenClass(generate(Kind.HIDDEN), true).lookupClass());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long mix(long x, int secret) { return x * 31 ^ secret; }

    static LongUnaryOperator capture(int secret) { return x -> mix(x, secret); }

    static LongUnaryOperator instance(Class<?> type) throws ReflectiveOperationException {
        return (LongUnaryOperator) type.getConstructor().newInstance();
    }

    static byte[] generate(Kind kind) {
        return ClassFile.of().build(ClassDesc.of("Made"), c -> c.withFlags(ClassFile.ACC_PUBLIC)
            .withInterfaceSymbols(ClassDesc.of(LongUnaryOperator.class.getName()))
            .withMethodBody("<init>", ConstantDescs.MTD_void, ClassFile.ACC_PUBLIC,
                b -> b.aload(0).invokespecial(ConstantDescs.CD_Object, "<init>", ConstantDescs.MTD_void).return_())
            .withMethodBody("applyAsLong", MethodTypeDesc.ofDescriptor("(J)J"), ClassFile.ACC_PUBLIC,
                b -> b.lload(1).loadConstant((long) kind.secret()).lxor().lreturn()));
    }

    static long ofFields(long x) {
        x = mix(mix(mix(mix(x, STATIC), RECORD.value()), BOX), LITERAL);
        return mix(mix(CAPTURE.applyAsLong(x), LENGTH.length), HASH.hashCode());
    }

    static long ofClasses(long x) { return HIDDEN.applyAsLong(GENERATED.applyAsLong(x)); }

    static long ofHandle(long x) throws Throwable { return (long) BOUND.invokeExact(x); }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            String file = Files.readString(Path.of(args[0]), StandardCharsets.ISO_8859_1);
            for (Kind kind : Kind.values()) {
                byte[] operand = ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(kind.secret()).array();
                if (file.contains(new String(operand, StandardCharsets.ISO_8859_1))) System.out.print(kind + " ");
            }
            return;
        }
        long x = 0;
        for (int i = 0; i < 100_000; i++) x = ofClasses(ofHandle(ofFields(x)));
        System.out.println(x);
        // A loop that outlasts its code, until the test has seen that replaced.
        while (Boolean.getBoolean("stay") && System.in.available() == 0) {
            for (int i = 0; i < 100_000; i++) x = ofFields(x);
        }
    }
}
