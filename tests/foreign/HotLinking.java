// Options: --enable-native-access=ALL-UNNAMED -Xmx64m
// Override: -XX:GCStressInterval=20000
import static harness.Show.show;
import static java.lang.foreign.ValueLayout.*;

import harness.Collecting;
import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;

/** A downcall or an upcall that is made often enough to get a stub does what it did before. */
public class HotLinking {
    static final Linker.Option CRITICAL = Linker.Option.critical(false), ON_HEAP = Linker.Option.critical(true);
    static final Linker.Option CAPTURE = Linker.Option.captureCallState("errno");
    static final FunctionDescriptor WEIGHER = FunctionDescriptor.of(JAVA_DOUBLE, "BDSFCJZDDFDDDFIDJI".chars()
            .mapToObj(letter -> List.of(JAVA_BOOLEAN, JAVA_BYTE, JAVA_CHAR, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE)
                    .get("ZBCSIJFD".indexOf(letter)))
            .toArray(MemoryLayout[]::new));

    interface Call {
        Object make() throws Throwable;
    }

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        MemorySegment address = SymbolLookup.loaderLookup().find(name).orElseGet(() -> linker.defaultLookup().findOrThrow(name));
        return linker.downcallHandle(address, type, options);
    }

    static void outcomes(String name, Call call) throws Throwable {
        Set<Object> seen = new LinkedHashSet<>();
        for (int i = 0; i < 2100; i++) seen.add(call.make());
        show(name, seen);
    }

    static void numbers(Linker.Option... options) throws Throwable {
        MethodHandle weigh = link("Weigh", WEIGHER, options);
        outcomes("weigh", () -> (double) weigh.invokeExact((byte) -1, 2.0, (short) -3, 4f, '\uffff', 6L, true, 8.0, 9.0, 10f,
                11.0, 12.0, 13.0, 14f, -15, 16.0, -17L, 18));
        MethodHandle power = link("powf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT), options);
        outcomes("power", () -> (float) power.invokeExact(1.5f, 2f));
        MethodHandle narrow = link("NarrowByte", FunctionDescriptor.of(JAVA_BYTE, JAVA_INT), options);
        outcomes("narrow", () -> (byte) narrow.invokeExact(0x1234_56f0));
    }

    static void struct(Arena arena, String name, MemoryLayout... members) throws Throwable {
        StructLayout layout = MemoryLayout.structLayout(members);
        MemorySegment value = arena.allocate(layout), result = arena.allocate(layout);
        for (int i = 0; i < value.byteSize(); i++) value.set(JAVA_BYTE, i, (byte) (i % 60));
        MethodHandle change = link("Change" + name, FunctionDescriptor.of(layout, layout));
        outcomes(name, () -> {
            var changed = (MemorySegment) change.invokeExact(SegmentAllocator.prefixAllocator(result.fill((byte) 0)), value);
            return Arrays.hashCode(changed.toArray(JAVA_BYTE));
        });
        FunctionDescriptor changer = FunctionDescriptor.of(layout, layout);
        MemorySegment callback = Linker.nativeLinker().upcallStub(change.bindTo(SegmentAllocator.prefixAllocator(arena.allocate(layout))), changer, arena);
        MethodHandle relay = link("Relay" + name, changer.insertArgumentLayouts(0, ADDRESS));
        outcomes(name + " relayed", () -> {
            var changed = (MemorySegment) relay.invokeExact(SegmentAllocator.prefixAllocator(result.fill((byte) 0)), callback, value);
            return Arrays.hashCode(changed.toArray(JAVA_BYTE));
        });
    }

    static MemorySegment upcall(FunctionDescriptor type, Arena arena, Call call) throws ReflectiveOperationException {
        MethodHandle make = MethodHandles.lookup().findVirtual(Call.class, "make", MethodType.methodType(Object.class));
        return Linker.nativeLinker().upcallStub(make.bindTo(call).asType(type.toMethodType()), type, arena);
    }

    static double three = 3;

    /** Each caller is first a usual one for long enough, and then one that the stub must leave alone. */
    static void upcalls(Arena arena) throws Throwable {
        MemorySegment weigher = Linker.nativeLinker().upcallStub(link("Weigh", WEIGHER), WEIGHER, arena);
        MethodHandle callWeigher = link("CallWeigher", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS));
        outcomes("weighed", () -> (double) callWeigher.invokeExact(weigher));

        FunctionDescriptor ofDouble = FunctionDescriptor.of(JAVA_DOUBLE), ofNothing = FunctionDescriptor.ofVoid();
        MethodHandle callForDouble = Linker.nativeLinker().downcallHandle(ofDouble);
        MemorySegment third = upcall(ofDouble, arena, () -> 1 / three);
        outcomes("third", () -> (double) callForDouble.invokeExact(third));
        show((double) link("CallRoundingUp", ofDouble.appendArgumentLayouts(ADDRESS)).invokeExact(third));

        Set<Thread> callers = new HashSet<>();
        MemorySegment note = upcall(ofNothing, arena, () -> callers.add(Thread.currentThread()));
        MethodHandle callForNothing = Linker.nativeLinker().downcallHandle(ofNothing);
        for (int i = 0; i < 2100; i++) callForNothing.invokeExact(note);
        link("CallTwiceOnNewThread", FunctionDescriptor.ofVoid(ADDRESS)).invokeExact(note);
        show("callers", callers.size());

        int[] calls = {0};
        MemorySegment[] self = {null};
        self[0] = upcall(ofDouble, arena, () -> {
            if (++calls[0] % 5 != 0) return 1 + (double) callForDouble.invokeExact(self[0]);
            if (calls[0] == 10_000) System.gc();
            return 0.5;
        });
        outcomes("nested", () -> (double) callForDouble.invokeExact(self[0]));
    }

    static void variadic(Arena arena) throws Throwable {
        MemorySegment text = arena.allocate(100), pattern = arena.allocateFrom("%d %.2f %ld %g");
        MethodHandle format = link("sprintf",
                FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE), Linker.Option.firstVariadicArg(2));
        outcomes("variadic", () -> (int) format.invokeExact(text, pattern, -1, 2.5, 1L << 40, 1e100) + " " + text.getString(0));
    }

    /** The VM's method has the same descriptor for the first two, which put their arguments in different places. */
    static void errors(Arena arena) throws Throwable {
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        MemorySegment missing = arena.allocateFrom("missing"), notFolder = arena.allocateFrom("/dev/null/x");
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, ADDRESS);
        MethodHandle change = link("chdir", type, CAPTURE);
        MethodHandle compare = link("strcmp", type.appendArgumentLayouts(ADDRESS));
        MethodHandle changeCritically = link("chdir", type, CAPTURE, ON_HEAP);
        outcomes("errno", () -> {
            int[] inHeap = {0, 0};
            return List.of((int) change.invokeExact(state.fill((byte) 0), missing), state.get(JAVA_INT, 0),
                    (int) compare.invokeExact(missing, notFolder) > 0,
                    (int) changeCritically.invokeExact(MemorySegment.ofArray(inHeap).asSlice(4), notFolder), inHeap[0], inHeap[1]);
        });
    }

    static void amidCollections(Arena arena) throws Throwable {
        MethodHandle copy = link("memcpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), ON_HEAP);
        MemorySegment offHeap = arena.allocateFrom(JAVA_INT, 7, 8);
        MethodHandle relay = link("CallWeigher", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS));
        MemorySegment callback = Linker.nativeLinker().upcallStub(
                MethodHandles.dropArguments(MethodHandles.constant(double.class, 16), 0, WEIGHER.toMethodType().parameterList()), WEIGHER, arena);
        Collecting.run(() -> Map.of(
                "heap segments", i -> {
                    int[] from = Collecting.amidGarbage(new int[] {0, i}), to = new int[3];
                    copy.invokeExact(MemorySegment.ofArray(to), MemorySegment.ofArray(from).asSlice(4), 4L);
                    copy.invokeExact(MemorySegment.ofArray(to).asSlice(8), offHeap.asSlice(4), 4L);
                    return Arrays.equals(to, new int[] {i, 0, 8});
                },
                "upcalls", i -> (double) relay.invokeExact(callback) == 16));
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("foreigntest");
        // There are no stubs until a program has called C this often.
        MethodHandle absolute = link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
        long sum = 0;
        for (int i = 0; i < 250_000; i++) sum += (int) absolute.invokeExact(-i);
        show(sum);
        Thread.sleep(200);

        numbers();
        numbers(CRITICAL);
        try (Arena arena = Arena.ofShared()) {
            struct(arena, "Bytes", JAVA_BYTE, JAVA_BYTE);
            struct(arena, "IntFloat", JAVA_INT, JAVA_FLOAT);
            struct(arena, "Floats", JAVA_FLOAT, JAVA_FLOAT);
            struct(arena, "Longs", JAVA_LONG, JAVA_LONG);
            struct(arena, "Doubles", JAVA_DOUBLE, JAVA_DOUBLE);
            struct(arena, "LongDouble", JAVA_LONG, JAVA_DOUBLE);
            struct(arena, "DoubleLong", JAVA_DOUBLE, JAVA_LONG);
            struct(arena, "InMemory", JAVA_LONG, JAVA_DOUBLE, MemoryLayout.sequenceLayout(20, JAVA_LONG));
            upcalls(arena);
            variadic(arena);
            errors(arena);
            amidCollections(arena);
        }
    }
}
