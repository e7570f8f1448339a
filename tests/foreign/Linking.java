// Options: --enable-native-access=ALL-UNNAMED
// Override: -XX:GCStressInterval=20000
// Runs: 2
import static harness.Show.*;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.invoke.*;
import java.util.*;

/** Calls from Java to C and back, through the foreign function linker. */
public class Linking {
    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor WEIGHER = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_DOUBLE, JAVA_SHORT, JAVA_FLOAT,
            JAVA_CHAR, JAVA_LONG, JAVA_BOOLEAN, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
            JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_INT);

    interface Callback {
        Object call(Object... arguments) throws Throwable;
    }

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).findOrThrow(name), type, options);
    }

    static MemorySegment stub(FunctionDescriptor type, Arena arena, Callback callback) throws ReflectiveOperationException {
        MethodHandle call = MethodHandles.lookup().findVirtual(Callback.class, "call", MethodType.methodType(Object.class, Object[].class));
        return LINKER.upcallStub(call.bindTo(callback).asCollector(Object[].class, type.argumentLayouts().size()).asType(type.toMethodType()), type, arena);
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("foreigntest");
        try (Arena arena = Arena.ofConfined()) {
            numbers(arena);
            structs(arena);
            variadic(arena);
            errors(arena);
            critical();
            sorting(arena);
            manyStubs();
        }
        otherThread();
        closingDuringCall();
        function("CallOnNewThreadAtExit", FunctionDescriptor.ofVoid(ADDRESS))
                .invokeExact(stub(FunctionDescriptor.ofVoid(), Arena.global(), arguments -> null));
        System.exit(0);
    }

    static void numbers(Arena arena) throws Throwable {
        show((long) function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invokeExact(arena.allocateFrom("größe")));
        show((float) function("powf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT)).invokeExact(1.5f, 2f));
        show((byte) function("NarrowByte", FunctionDescriptor.of(JAVA_BYTE, JAVA_INT)).invokeExact(0x1234_56f0));
        MethodHandle weigh = function("Weigh", WEIGHER);
        show((double) function("CallWeigher", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invokeExact(stub(WEIGHER, arena, arguments -> {
            show(arguments);
            return weigh.invokeWithArguments(arguments);
        })));
    }

    static void structs(Arena arena) throws Throwable {
        struct(arena, "Bytes", (byte) -3, (byte) 5, JAVA_BYTE, JAVA_BYTE);
        struct(arena, "IntFloat", -3, 5.5f, JAVA_INT, JAVA_FLOAT);
        struct(arena, "Floats", -3.5f, 5.5f, JAVA_FLOAT, JAVA_FLOAT);
        struct(arena, "Longs", -3L << 40, 5L << 40, JAVA_LONG, JAVA_LONG);
        struct(arena, "Doubles", -3.5, 5.5, JAVA_DOUBLE, JAVA_DOUBLE);
        struct(arena, "LongDouble", -3L << 40, 5.5, JAVA_LONG, JAVA_DOUBLE);
        struct(arena, "DoubleLong", -3.5, 5L << 40, JAVA_DOUBLE, JAVA_LONG);
        struct(arena, "InMemory", -3L, 5.5, JAVA_LONG, JAVA_DOUBLE, MemoryLayout.sequenceLayout(20, JAVA_LONG));
    }

    static void struct(Arena arena, String name, Object first, Object second, MemoryLayout... members) throws Throwable {
        StructLayout layout = MemoryLayout.structLayout(members);
        VarHandle firstMember = layout.varHandle(PathElement.groupElement(0)), secondMember = layout.varHandle(PathElement.groupElement(1));
        MemorySegment value = arena.allocate(layout).fill((byte) 7);
        firstMember.set(value, 0L, first);
        secondMember.set(value, 0L, second);
        FunctionDescriptor changer = FunctionDescriptor.of(layout, layout);
        MethodHandle change = function("Change" + name, changer);
        MemorySegment callback = stub(changer, arena, arguments -> change.invoke(arena, arguments[0]));
        MemorySegment result = (MemorySegment) function("Relay" + name, changer.insertArgumentLayouts(0, ADDRESS)).invoke(arena, callback, value);
        show(name, firstMember.get(result, 0L), secondMember.get(result, 0L), Arrays.hashCode(result.toArray(JAVA_BYTE)));
    }

    static void variadic(Arena arena) throws Throwable {
        MemorySegment text = arena.allocate(100);
        MethodHandle format = function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, JAVA_DOUBLE, ADDRESS, JAVA_LONG, JAVA_DOUBLE),
                Linker.Option.firstVariadicArg(2));
        show((int) format.invokeExact(text, arena.allocateFrom("%d %.2f %s %ld %g"), -1, 2.5, arena.allocateFrom("three"), 1L << 40, 1e100), text.getString(0));
    }

    static void errors(Arena arena) throws Throwable {
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, ADDRESS);
        Linker.Option capture = Linker.Option.captureCallState("errno");
        show((int) function("chdir", type, capture).invokeExact(state, arena.allocateFrom("missing")), state.get(JAVA_INT, 0));
        int[] inHeap = {0, 0};
        show((int) function("chdir", type, capture, Linker.Option.critical(true))
                .invokeExact(MemorySegment.ofArray(inHeap).asSlice(4), arena.allocateFrom("/dev/null/x")), inHeap);
    }

    static void critical() throws Throwable {
        show((int) function("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.critical(false)).invokeExact(-9));
        byte[] bytes = new byte[6];
        function("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG), Linker.Option.critical(true))
                .invokeExact(MemorySegment.ofArray(bytes).asSlice(2), 9, 3L);
        show(bytes);
    }

    /** The collector runs while C frames lie between Java ones. */
    static void sorting(Arena arena) throws Throwable {
        AddressLayout element = ADDRESS.withTargetLayout(JAVA_INT);
        Set<List<String>> stacks = new HashSet<>();
        MemorySegment comparator = stub(FunctionDescriptor.of(JAVA_INT, element, element), arena, arguments -> {
            if (stacks.isEmpty()) System.gc();
            stacks.add(Arrays.stream(new Throwable().getStackTrace()).skip(1).limit(1).map(StackTraceElement::getMethodName).toList());
            return Integer.compare(((MemorySegment) arguments[0]).get(JAVA_INT, 0), ((MemorySegment) arguments[1]).get(JAVA_INT, 0));
        });
        MemorySegment numbers = arena.allocateFrom(JAVA_INT, 5, -1, 9, 3, 0, 7);
        function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS)).invokeExact(numbers, 6L, 4L, comparator);
        show(numbers.toArray(JAVA_INT), stacks);
    }

    static void manyStubs() throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT);
        MethodHandle call = LINKER.downcallHandle(type);
        int sum = 0;
        for (int round = 0; round < 2; round++) {
            try (Arena arena = Arena.ofConfined()) {
                List<MemorySegment> stubs = new ArrayList<>();
                for (int i = 0; i < 300; i++) stubs.add(LINKER.upcallStub(MethodHandles.constant(int.class, i + round), type, arena));
                for (MemorySegment stub : stubs) sum = sum * 31 + (int) call.invokeExact(stub);
            }
        }
        show(sum);
    }

    static void otherThread() throws Throwable {
        Set<Thread> callers = new HashSet<>();
        function("CallTwiceOnNewThread", FunctionDescriptor.ofVoid(ADDRESS))
                .invokeExact(stub(FunctionDescriptor.ofVoid(), Arena.ofAuto(), arguments -> callers.add(Thread.currentThread())));
        for (Thread caller : callers) show("attached", caller != Thread.currentThread(), caller.isDaemon(), caller.isAlive());
    }

    static void closingDuringCall() throws Throwable {
        Arena shared = Arena.ofShared();
        MemorySegment callback = stub(FunctionDescriptor.ofVoid(), shared, arguments -> {
            effect("closing what a call uses", shared::close);
            return null;
        });
        MethodHandle call = function("CallTwiceOnNewThread", FunctionDescriptor.ofVoid(ADDRESS));
        call.invoke(callback);
        shared.close();
        effect("passing what is closed", () -> call.invoke(callback));
    }
}
