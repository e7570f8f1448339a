// Options: --add-modules=jdk.incubator.vector -XX:+IgnoreUnrecognizedVMOptions -XX:-BackgroundCompilation
// Options: -XX:CompileThreshold=20 -XX:ThoroughThreshold=0
// Override: -XX:GCStressInterval=49999
import static harness.Show.show;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.function.LongSupplier;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/** Compiled loops of the Vector API allocate nothing. That they compute the right thing is for RandomVectors. */
public class VectorsInRegisters {
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_256;
    static final VectorShuffle<Integer> REVERSED = VectorShuffle.fromOp(INTS, lane -> 7 - lane);
    static final Duration PATIENCE = Duration.ofSeconds(15);
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** With Tenon's own policy, on a processor that has such vectors. */
    static final boolean IS_PROMISED = System.getProperty("java.vm.name").equals("Tenon")
            && System.getProperty("java.vm.info").startsWith("mixed")
            && FloatVector.SPECIES_PREFERRED.length() >= FLOATS.length();

    static final float[] floats = new float[67];
    static final int[] ints = new int[64];
    static final byte[] bytes = new byte[64];
    static final byte[] packed = new byte[21];
    static final int[] indices = new int[32];
    static final MemorySegment segment = MemorySegment.ofArray(ints);

    static long maskedSum() {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < floats.length; i += FLOATS.length()) {
            FloatVector some = FloatVector.fromArray(FLOATS, floats, i, FLOATS.indexInRange(i, floats.length));
            sum = sum.add(some, some.lt(40));
        }
        return (long) sum.reduceLanes(VectorOperators.ADD);
    }

    static long widenAndShuffle() {
        for (int i = 0; i < bytes.length; i += INTS.length()) {
            var wide = (IntVector) ByteVector.fromArray(ByteVector.SPECIES_64, bytes, i).castShape(INTS, 0);
            wide.rearrange(REVERSED).intoMemorySegment(segment, 4L * i, ByteOrder.BIG_ENDIAN);
        }
        return ints[9];
    }

    static long eitherSide() {
        IntVector kept = IntVector.broadcast(INTS, 1);
        for (int i = 0; i < ints.length; i += INTS.length()) {
            IntVector next = IntVector.fromArray(INTS, ints, i);
            kept = (i & 16) == 0 ? kept.max(next) : kept.lanewise(VectorOperators.XOR, next);
        }
        return kept.lane(3);
    }

    static long gatherAndScatter() {
        IntVector found = IntVector.fromArray(INTS, ints, 3, indices, 0);
        found.div(7).intoArray(ints, 20, indices, 1, found.lt(0));
        return found.reduceLanes(VectorOperators.UMAX);
    }

    static long packBytes() {
        ByteVector found = ByteVector.fromArray(BYTES, bytes, 1, indices, 0);
        found.compress(found.lt((byte) 50)).expand(found.lt((byte) 9)).intoArray(packed, 0, BYTES.indexInRange(0, packed.length));
        return ByteVector.fromArray(BYTES, packed, 0, BYTES.indexInRange(0, packed.length)).reduceLanes(VectorOperators.ADD);
    }

    static long logarithms() {
        return FloatVector.fromArray(FLOATS, floats, 30).lanewise(VectorOperators.LOG).convert(VectorOperators.F2L, 1).reduceLanesToLong(VectorOperators.ADD);
    }

    static void check(String label, LongSupplier work) {
        show(label, work.getAsLong());
        if (!IS_PROMISED) return;
        // Code that is fit for an archive does not know the species. What replaces it does.
        long allocated = -1;
        for (long end = System.nanoTime() + PATIENCE.toNanos(); allocated != 0 && System.nanoTime() < end;) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            work.getAsLong();
            allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        }
        if (allocated != 0) show(label, "allocates", allocated);
    }

    public static void main(String[] args) {
        for (int i = 0; i < floats.length; i++) floats[i] = i;
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * 7);
        for (int i = 0; i < indices.length; i++) indices[i] = i * 5 % 16;
        check("masked sum", VectorsInRegisters::maskedSum);
        check("widen and shuffle", VectorsInRegisters::widenAndShuffle);
        check("either side", VectorsInRegisters::eitherSide);
        check("gather and scatter", VectorsInRegisters::gatherAndScatter);
        check("pack bytes", VectorsInRegisters::packBytes);
        check("logarithms", VectorsInRegisters::logarithms);
    }
}
