// Override: -XX:GCStressInterval=20000
import static harness.Show.show;
import static java.lang.foreign.ValueLayout.*;
import static java.nio.file.StandardOpenOption.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Touching the lost part of a mapped file throws, sooner or later, and the program goes on. */
public class TruncatedMappings {
    static final int SIZE = 1 << 18;
    static volatile long sink;

    interface Access {
        void touch(MemorySegment memory, long at);
    }

    static String outcome(Access access, MemorySegment memory) throws InterruptedException {
        try {
            access.touch(memory, SIZE / 2);
            for (int i = 0; i < 20; i++) Thread.sleep(1);
            return "no error";
        } catch (InternalError error) {
            return "InternalError";
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Access> accesses = new LinkedHashMap<>();
        accesses.put("get byte", (memory, at) -> sink = memory.get(JAVA_BYTE, at));
        accesses.put("get long", (memory, at) -> sink = memory.get(JAVA_LONG, at + 1024));
        accesses.put("get double", (memory, at) -> sink = (long) memory.get(JAVA_DOUBLE, at));
        accesses.put("set byte", (memory, at) -> memory.set(JAVA_BYTE, at, (byte) 0x0f));
        accesses.put("set short", (memory, at) -> memory.set(JAVA_SHORT, at, (short) 0x0b0f));
        accesses.put("set int", (memory, at) -> memory.set(JAVA_INT, at, 0x0b0f0b0f));
        accesses.put("set float", (memory, at) -> memory.set(JAVA_FLOAT, at, at));
        accesses.put("copy", (memory, at) -> MemorySegment.copy(memory, JAVA_BYTE, at, new byte[512], 0, 512));
        accesses.put("copy swapped", (memory, at) ->
                MemorySegment.copy(memory, JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN), at, new int[64], 0, 64));
        accesses.put("fill", (memory, at) -> memory.asSlice(at, at == 0 ? 64 : SIZE / 2).fill((byte) 1));

        try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE); Arena arena = Arena.ofConfined()) {
            MemorySegment memory = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE, arena);
            file.truncate(4096);
            for (var each : accesses.entrySet()) {
                String first = outcome(each.getValue(), memory);
                for (int i = 0; i < 300; i++) each.getValue().touch(memory, 0);
                show(each.getKey(), first, outcome(each.getValue(), memory));
            }
            show("the rest is intact", memory.get(JAVA_BYTE, 0), memory.get(JAVA_BYTE, 64));
        }
    }
}
