// Runs: 3
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Every access mode, on fields, statics and array elements of every type, and on views of bytes. */
public class VariableHandles {
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    long j;
    float f;
    double d;
    String t;
    static long staticLong;
    static String staticText;
    final int fixed = 1;

    /** Applies each mode that writes, and prints what it returned and left behind. */
    static void exercise(VarHandle handle, List<Object> coordinates, Object one, Object other) throws Throwable {
        List<Object> seen = new ArrayList<>();
        for (VarHandle.AccessMode mode : List.of(VarHandle.AccessMode.SET_VOLATILE, VarHandle.AccessMode.COMPARE_AND_SET,
                VarHandle.AccessMode.COMPARE_AND_EXCHANGE, VarHandle.AccessMode.GET_AND_SET, VarHandle.AccessMode.GET_AND_ADD,
                VarHandle.AccessMode.GET_AND_BITWISE_XOR, VarHandle.AccessMode.SET_RELEASE)) {
            if (!handle.isAccessModeSupported(mode)) continue;
            List<Object> arguments = new ArrayList<>(coordinates);
            arguments.add(one);
            if (handle.accessModeType(mode).parameterCount() > arguments.size()) arguments.add(other);
            seen.add(handle.toMethodHandle(mode).invokeWithArguments(arguments));
            seen.add(handle.toMethodHandle(VarHandle.AccessMode.GET_ACQUIRE).invokeWithArguments(coordinates));
        }
        show(handle.varType(), seen);
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = MethodHandles.lookup();
        VariableHandles holder = new VariableHandles();
        Object[][] fields = {{"z", true, false}, {"b", (byte) -3, (byte) 5}, {"c", ' ', 'é'}, {"s", (short) -300, (short) 7}, {"i", -1, 9},
            {"j", 1L << 40, -2L}, {"f", 1.5f, -0f}, {"d", -2.5, Double.NaN}, {"t", "one", "other"}};
        for (Object[] field : fields) {
            VarHandle handle = lookup.unreflectVarHandle(VariableHandles.class.getDeclaredField((String) field[0]));
            exercise(handle, List.of(holder), field[1], field[2]);
        }

        VarHandle ints = lookup.findVarHandle(VariableHandles.class, "i", int.class);
        VarHandle longs = lookup.findStaticVarHandle(VariableHandles.class, "staticLong", long.class);
        VarHandle texts = lookup.findStaticVarHandle(VariableHandles.class, "staticText", String.class);
        show((int) ints.getAndAdd(holder, 5), (long) ints.get(holder), ints.compareAndSet(holder, 0, 1), (Object) ints.getOpaque(holder));
        show((long) longs.getAndBitwiseOr(6L), (long) longs.compareAndExchange(6L, -1L), staticLong, texts.compareAndSet(null, "set"), staticText);
        value("null holder", () -> (int) ints.get((VariableHandles) null));
        value("wrong holder", () -> (int) ints.get("text"));
        value("wrong arity", () -> (int) ints.get());
        value("exact", () -> (long) ints.withInvokeExactBehavior().get(holder));
        effect("final", () -> lookup.findVarHandle(VariableHandles.class, "fixed", int.class).set(holder, 2));

        VarHandle objects = MethodHandles.arrayElementVarHandle(Object[].class), bytes = MethodHandles.arrayElementVarHandle(byte[].class);
        String[] strings = {"a", "b"};
        byte[] data = new byte[11];
        for (int k = 0; k < data.length; k++) bytes.getAndAdd(data, k, (byte) (k * 25));
        show((String) objects.getAndSet(strings, 1, "c"), strings, data);
        effect("element type", () -> objects.setVolatile(strings, 0, 1));
        effect("index", () -> objects.compareAndSet(strings, 2, "a", "b"));
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            show((long) MethodHandles.byteArrayViewVarHandle(long[].class, order).get(data, 3),
                    (short) MethodHandles.byteArrayViewVarHandle(short[].class, order).get(data, 9));
        }
        exercise(MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN), List.of(ByteBuffer.allocateDirect(16), 4), 0x01020304, -7);
        VarHandle.fullFence();
    }
}
