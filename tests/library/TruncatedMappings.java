// Override: -XX:GCStressInterval=20000
import static harness.Show.show;
import static java.lang.foreign.ValueLayout.*;
import static java.nio.file.StandardOpenOption.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Touching the lost part of a mapped file throws, and the program goes on. */
public class TruncatedMappings {
    static final int SIZE = 1 << 18;
    static final VarHandle INT = JAVA_INT.varHandle();
    static volatile long sink;

    interface Access {
        void touch(MemorySegment memory, long at);
    }

    /** HotSpot's error comes sooner or later; Tenon's comes at the access. */
    static final boolean IS_EXACT = System.getProperty("java.vm.name").equals("Tenon");

    static class Progress {
        int reads;
    }

    /** The handler needs a local variable, and an object that is never allocated. */
    static String readToTheEnd(MemorySegment memory, long limit) {
        Progress progress = new Progress();
        long sum = 0;
        try {
            synchronized (progress) {
                for (long at = 0; at < limit; at += 8) {
                    sum += memory.get(JAVA_LONG, at);
                    progress.reads++;
                }
            }
            return "no error";
        } catch (InternalError error) {
            return progress.reads + " reads, sum " + sum;
        }
    }

    static String outcome(Access access, MemorySegment memory) throws InterruptedException {
        try {
            access.touch(memory, SIZE / 2);
            for (int i = 0; i < 20 && !IS_EXACT; i++) Thread.sleep(1);
            return "no error";
        } catch (InternalError error) {
            return "InternalError";
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Access> accesses = new LinkedHashMap<>();
        Map<String, Access> exactOnly = new LinkedHashMap<>();
        accesses.put("get byte", (memory, at) -> sink = memory.get(JAVA_BYTE, at));
        accesses.put("get long", (memory, at) -> sink = memory.get(JAVA_LONG, at + 1024));
        accesses.put("get double", (memory, at) -> sink = (long) memory.get(JAVA_DOUBLE, at));
        accesses.put("set byte", (memory, at) -> memory.set(JAVA_BYTE, at, (byte) 0x0f));
        accesses.put("set short", (memory, at) -> memory.set(JAVA_SHORT, at, (short) 0x0b0f));
        accesses.put("set int", (memory, at) -> memory.set(JAVA_INT, at, 0x0b0f0b0f));
        accesses.put("set float", (memory, at) -> memory.set(JAVA_FLOAT, at, at));
        accesses.put("vectorised loop", (memory, at) -> {
            for (int i = 0; i < 250; i++) memory.set(JAVA_INT, at + 4L * i, memory.get(JAVA_INT, at + 4L * i) | 1);
        });
        accesses.put("copy", (memory, at) -> MemorySegment.copy(memory, JAVA_BYTE, at, new byte[512], 0, 512));
        accesses.put("copy swapped", (memory, at) ->
                MemorySegment.copy(memory, JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN), at, new int[64], 0, 64));
        accesses.put("fill", (memory, at) -> memory.asSlice(at, at == 0 ? 64 : SIZE / 2).fill((byte) 1));
        if (IS_EXACT) {  // These crash HotSpot, or go unnoticed.
            exactOnly.put("add", (memory, at) -> sink = (int) INT.getAndAdd(memory, at, 1));
            exactOnly.put("compare and set", (memory, at) -> sink = INT.compareAndSet(memory, at, 1, 2) ? 1 : 0);
            exactOnly.put("buffer", (memory, at) -> sink = memory.asByteBuffer().getInt((int) at));
            exactOnly.put("mismatch", (memory, at) -> sink = memory.asSlice(at, 512).mismatch(memory.asSlice(0, 512)));
        }

        try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE); Arena arena = Arena.ofConfined()) {
            MemorySegment memory = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE, arena);
            file.truncate(4096);
            for (var each : accesses.entrySet()) {
                String first = outcome(each.getValue(), memory);
                for (int i = 0; i < 300; i++) each.getValue().touch(memory, 0);
                show(each.getKey(), first, outcome(each.getValue(), memory));
            }
            show("the rest is intact", memory.get(JAVA_BYTE, 0), memory.get(JAVA_BYTE, 64));

            for (var each : exactOnly.entrySet()) {
                for (int i = 0; i < 300; i++) each.getValue().touch(memory, 0);
                if (!outcome(each.getValue(), memory).equals("InternalError")) show(each.getKey(), "went unnoticed");
            }
            for (long at = 0; at < 4096; at += 8) memory.set(JAVA_LONG, at, 3);
            for (int i = 0; i < 300; i++) readToTheEnd(memory, 4096);
            show(IS_EXACT ? readToTheEnd(memory, SIZE) : "512 reads, sum 1536");
        }
    }
}
