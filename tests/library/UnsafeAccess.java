// Runs: 3
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import jdk.internal.misc.Unsafe;

// Options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
/** The JDK's internal Unsafe: fields, arrays, native memory and allocation. */
public class UnsafeAccess {
    static final Unsafe U = Unsafe.getUnsafe();

    static class Holder {
        static String shared = "static";
        boolean z;
        byte b = 1;
        char c;
        short s;
        int i;
        long j;
        float f;
        double d;
        Object o;
    }

    static class Late {
        static { show("Late is initialised"); }
    }

    static long offset(String field) {
        return U.objectFieldOffset(Holder.class, field);
    }

    static void fields() throws Exception {
        Holder h = (Holder) U.allocateInstance(Holder.class);
        show("not constructed", h.b);
        U.putBoolean(h, offset("z"), true);
        U.putByteVolatile(h, offset("b"), (byte) -1);
        U.putChar(h, offset("c"), '\uffff');
        U.putShortVolatile(h, offset("s"), (short) -2);
        U.putInt(h, offset("i"), -3);
        U.putLongVolatile(h, offset("j"), -4);
        U.putFloat(h, offset("f"), 5.5f);
        U.putDoubleVolatile(h, offset("d"), 6.5);
        U.putReference(h, offset("o"), "seven");
        show(h.z, h.b, (int) h.c, h.s, h.i, h.j, h.f, h.d, h.o);
        show(U.getBooleanVolatile(h, offset("z")), U.getByte(h, offset("b")), (int) U.getCharVolatile(h, offset("c")), U.getShort(h, offset("s")),
                U.getFloatVolatile(h, offset("f")), U.getDouble(h, offset("d")), U.getReferenceVolatile(h, offset("o")));
        show(U.compareAndSetInt(h, offset("i"), 0, 1), U.compareAndSetInt(h, offset("i"), -3, 1), U.compareAndExchangeInt(h, offset("i"), 5, 6),
                U.compareAndExchangeLong(h, offset("j"), -4, 1L << 40), U.getAndAddLong(h, offset("j"), 1), U.getAndAddByte(h, offset("b"), (byte) 2),
                U.compareAndExchangeReference(h, offset("o"), null, "no"), U.getAndSetReference(h, offset("o"), null), h.i, h.j, h.b, h.o);
        Field shared = Holder.class.getDeclaredField("shared");
        show(U.compareAndSetReference(U.staticFieldBase(shared), U.staticFieldOffset(shared), "static", "swapped"), Holder.shared);
        value("no such field", () -> offset("missing"));
    }

    static void memory() {
        for (Class<?> type : List.of(byte[].class, char[].class, int[].class, double[].class)) show(type, U.arrayIndexScale(type));
        show(U.getReference(new Object[] {"a", "b", "c"}, U.arrayBaseOffset(Object[].class) + 2L * U.arrayIndexScale(Object[].class)));
        byte[] bytes = new byte[16];
        long base = U.arrayBaseOffset(byte[].class), address = U.allocateMemory(16);
        U.setMemory(address, 16, (byte) 1);
        U.putLongUnaligned(null, address + 3, 0x0807060504030201L);
        address = U.reallocateMemory(address, 1 << 20);
        U.copyMemory(null, address, bytes, base, 16);
        show(bytes, U.getIntUnaligned(bytes, base + 5), U.getShort(address + 4), U.compareAndSetInt(null, address + 12, 0x01010101, 0), U.getInt(address + 12));
        for (int size : new int[] {2, 4, 8}) {
            U.copySwapMemory(null, address, bytes, base, 16, size);
            show(bytes);
        }
        U.setMemory(bytes, base + 1, 14, (byte) -1);
        show(bytes, U.addressSize(), U.pageSize(), U.isBigEndian(), U.allocateMemory(0));
        U.freeMemory(address);
        value("too much", () -> U.allocateMemory(1L << 62));
    }

    public static void main(String[] args) throws Exception {
        fields();
        memory();
        show(U.shouldBeInitialized(Late.class));
        U.ensureClassInitialized(Late.class);
        show(U.shouldBeInitialized(Late.class));
        for (Class<?> type : List.of(Number.class, Runnable.class, int[].class, int.class, Class.class)) value("allocate", () -> U.allocateInstance(type));
        effect("throw", () -> U.throwException(new IOException()));
    }
}
