// Options: --enable-native-access=ALL-UNNAMED -Xmx64m
// Override: -XX:GCStressInterval=20000
import static harness.Show.show;
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import harness.Collecting;
import harness.Loader;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.*;
import java.util.function.Supplier;

/** A native method that is called often enough to get a stub does what it did before. */
public class HotCalls {
    static final int HOT = 2100;
    static final ClassDesc OBJECT = CD_Object;  // The JDK fails if a primitive descriptor is made first.

    /** Binds the class's `m` to a function that sums up the parameters, given by their first letters. */
    static native void bind(Class<?> holder, String descriptor, String parameters);
    static native long lastSum();

    static native int nothing();
    static native int version();
    /** With 0, it unbinds all the natives of this class. */
    static native void rebindVersion(int version);
    static native Object throwIf(boolean shouldThrow);
    /** Returns its argument as a local, global or weak reference. */
    static native Object through(Object object, int kind);
    /** Keeps references, some in a frame that it leaves pushed, across a call of `inner`. */
    static native boolean keepAcross(Object object, Runnable inner);
    synchronized native void runLocked(Runnable inner);
    static synchronized native void runWithClassLocked(long unused, Runnable inner);

    /** Each result that `call` gave, in the order of their first coming. */
    static Set<Object> outcomes(Supplier<?> call) {
        Set<Object> seen = new LinkedHashSet<>();
        for (int i = 0; i < HOT; i++) seen.add(call.get());
        return seen;
    }

    static void push(CodeBuilder code, char type, Random random) {
        switch (type) {
            case 'Z' -> code.loadConstant(random.nextInt(2));
            case 'B' -> code.loadConstant((byte) random.nextInt());
            case 'C' -> code.loadConstant((char) random.nextInt());
            case 'S' -> code.loadConstant((short) random.nextInt());
            case 'I' -> code.loadConstant(random.nextInt());
            case 'J' -> code.loadConstant(random.nextLong());
            case 'F' -> code.loadConstant(random.nextFloat());
            case 'D' -> code.loadConstant(random.nextDouble());
            default -> {
                if (random.nextInt(4) == 0) code.aconst_null();
                else code.ldc("x".repeat(random.nextInt(40)));
            }
        }
    }

    static ClassDesc typeOf(char letter) {
        return letter == 'L' ? OBJECT : ClassDesc.ofDescriptor(String.valueOf(letter));
    }

    static void signature(String parameters, char result, int flags, Random random) throws ReflectiveOperationException {
        ClassDesc self = ClassDesc.of("Caller");
        MethodTypeDesc type = MethodTypeDesc.of(typeOf(result), parameters.chars().mapToObj(c -> typeOf((char) c)).toList());
        Class<?> caller = new Loader().build("Caller", builder -> builder
                .withMethod("m", type, ACC_NATIVE | flags, method -> {})
                .withMethodBody("call", MethodTypeDesc.of(typeOf(result)), ACC_PUBLIC, code -> {
                    if ((flags & ACC_STATIC) == 0) code.aload(0);
                    for (char parameter : parameters.toCharArray()) push(code, parameter, random);
                    if ((flags & ACC_STATIC) == 0) code.invokevirtual(self, "m", type);
                    else code.invokestatic(self, "m", type);
                    code.return_(java.lang.classfile.TypeKind.from(typeOf(result)));
                })
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())).loadClass("Caller");
        bind(caller, type.descriptorString(), parameters + ")" + result);
        Object receiver = caller.getConstructor().newInstance();
        var call = caller.getMethod("call");
        show(parameters.length() > 40 ? parameters.length() : parameters, result, flags, outcomes(() -> {
            try {
                Object value = call.invoke(receiver);
                return Arrays.asList(value == receiver || value == caller ? "receiver" : value, lastSum());
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }));
    }

    static void signatures() throws ReflectiveOperationException {
        Random random = new Random(1);
        int[] flags = {0, ACC_STATIC, ACC_SYNCHRONIZED, ACC_STATIC | ACC_SYNCHRONIZED};
        for (int i = 0; i < 40; i++) {
            StringBuilder parameters = new StringBuilder();
            for (int left = i / 2; left > 0; left--) parameters.append("ZBCSIJJFFDDLLL".charAt(random.nextInt(14)));
            signature(parameters.toString(), "VZBCSIJFDL".charAt(i % 10), flags[random.nextInt(4)], random);
        }
        signature("L".repeat(254), 'L', ACC_SYNCHRONIZED, random);
        signature("FI".repeat(127) + "L", 'F', ACC_STATIC, random);
    }

    static void rebinding() {
        rebindVersion(1);
        show(outcomes(HotCalls::version));
        rebindVersion(2);
        show(outcomes(HotCalls::version));
        rebindVersion(0);
        harness.Show.value("unbound", HotCalls::version);
    }

    static void exceptions() {
        int[] calls = {0};
        show(outcomes(() -> {
            try {
                return throwIf(calls[0]++ % 50 == 1);
            } catch (IllegalStateException e) {
                return e.getMessage() + " in " + e.getStackTrace()[0];
            }
        }));
    }

    static int guarded;

    static void locks() throws InterruptedException {
        HotCalls lock = new HotCalls();
        Runnable increment = () -> guarded += Thread.holdsLock(lock) ? 1 : 0;
        Runnable contend = () -> {
            for (int i = 0; i < 5 * HOT; i++) {
                lock.runLocked(increment);
                lock.runLocked(() -> lock.runLocked(increment));
                lock.runLocked(() -> runWithClassLocked(0, () -> lock.runLocked(increment)));
            }
        };
        List<Thread> threads = List.of(new Thread(contend), new Thread(contend), Thread.ofVirtual().unstarted(contend));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        show("guarded", guarded);
        harness.Show.effect("thrown while locked", () -> lock.runLocked(() -> { throw new ArithmeticException(); }));
        runWithClassLocked(0, () -> show("class locked", Thread.holdsLock(HotCalls.class)));
        show("released", !Thread.holdsLock(lock), !Thread.holdsLock(HotCalls.class));
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jnitest");
        // There are no stubs until a program has called C this often.
        for (int i = 0; i < 250_000; i++) nothing();
        Thread.sleep(200);
        signatures();
        rebinding();
        exceptions();
        locks();
        show(outcomes(() -> through(null, 0)));
        Collecting.run(() -> Map.of(
                "results", i -> {
                    int[] item = Collecting.amidGarbage(new int[] {i});
                    return through(item, i % 3) == item;
                },
                "local references", i -> {
                    boolean[] inner = {false};
                    return keepAcross(new int[1], () -> inner[0] = keepAcross("inner", () -> Collecting.amidGarbage(null))) && inner[0];
                }));
    }
}
