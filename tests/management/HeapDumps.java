// Options: -Xmx64m
// Override: -XX:GCStressInterval=200000
import static harness.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** Writes an HPROF file, reads all of it back, and looks for some objects in it. */
public class HeapDumps {
    static class Base {
        short inherited = -2;
    }

    static class Sample extends Base {
        static long shared = 1234567890123L;
        boolean flag = true;
        double ratio = 0.5;
        char[] letters = {'a', 'é'};
        Object[] itself = {this, null};
        int[] large = new int[600_000];
    }

    /** Only the frame of a parked virtual thread has one. */
    static class Parked {}

    static void parkHolding() {
        Parked parked = new Parked();
        sink = parked;
        sink = null;
        LockSupport.park();
        java.lang.ref.Reference.reachabilityFence(parked);
    }

    static volatile Object sink;

    record Field(String name, int type) {}
    record Type(long parent, Map<String, Long> statics, List<Field> fields) {}
    record Instance(long type, ByteBuffer values) {}
    record Array(int type, int length, ByteBuffer elements) {}

    static final int REFERENCE = 2;
    static final int[] SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};

    final Map<Long, String> texts = new HashMap<>(), classNames = new HashMap<>();
    final Map<Long, Object> objects = new HashMap<>();
    final Set<Long> inFrames = new HashSet<>();
    final Set<String> methodsOnStacks = new HashSet<>();

    static ByteBuffer take(ByteBuffer in, int size) {
        ByteBuffer part = in.slice(in.position(), size);
        in.position(in.position() + size);
        return part;
    }

    static long read(ByteBuffer in, int type) {
        return switch (SIZES[type]) {
            case 1 -> in.get();
            case 2 -> in.getShort();
            case 4 -> in.getInt();
            default -> in.getLong();
        };
    }

    void readFile(ByteBuffer in) {
        show(StandardCharsets.UTF_8.decode(take(in, 18)), in.get(), in.getInt());
        in.getLong();
        while (in.hasRemaining()) {
            int tag = take(in, 5).get();
            ByteBuffer body = take(in, in.getInt());
            switch (tag) {
                case 0x01 -> texts.put(body.getLong(), StandardCharsets.UTF_8.decode(body).toString());
                case 0x02 -> classNames.put(body.getLong(4), texts.get(body.getLong(16)));
                case 0x04 -> methodsOnStacks.add(texts.get(body.getLong(8)));
                case 0x1c -> { while (body.hasRemaining()) readEntry(body); }
                case 0x2c -> show("ends", in.remaining());
                default -> {}
            }
        }
    }

    void readEntry(ByteBuffer in) {
        int tag = in.get() & 0xff;
        long id = in.getLong();
        switch (tag) {
            case 0xff, 0x05, 0x07 -> {}
            case 0x04, 0x06 -> take(in, 4);
            case 0x01, 0x02, 0x08 -> take(in, 8);
            case 0x03 -> { take(in, 8); inFrames.add(id); }
            case 0x20 -> objects.put(id, readType(in));
            case 0x21 -> objects.put(id, new Instance(take(in, 12).getLong(4), take(in, in.getInt())));
            case 0x22, 0x23 -> {
                int length = take(in, 8).getInt(4);
                int type = tag == 0x23 ? in.get() : REFERENCE;
                if (tag == 0x22) in.getLong();
                objects.put(id, new Array(type, length, take(in, length * SIZES[type])));
            }
            default -> throw new IllegalStateException("entry " + tag);
        }
    }

    Type readType(ByteBuffer in) {
        Type type = new Type(take(in, 4 + 6 * 8 + 4 + 2).getLong(4), new HashMap<>(), new ArrayList<>());
        for (int n = in.getShort(); n > 0; n--) type.statics.put(texts.get(in.getLong()), read(in, in.get()));
        for (int n = in.getShort(); n > 0; n--) type.fields.add(new Field(texts.get(in.getLong()), in.get()));
        return type;
    }

    void showSample(long id, Instance sample) {
        show("held by a frame", inFrames.contains(id), methodsOnStacks.contains("main"), ((Type) objects.get(sample.type)).statics.get("shared"));
        // HotSpot leaves out what a Class object refers to.
        show("the class has its name", !System.getProperty("java.vm.name").equals("Tenon")
                || objects.get(((Type) objects.get(sample.type)).statics.get("<name>")) instanceof Instance);
        Map<String, Object> values = new TreeMap<>();
        for (Type type = (Type) objects.get(sample.type); type != null; type = (Type) objects.get(type.parent)) {
            for (Field field : type.fields) {
                long value = read(sample.values, field.type);
                values.put(field.name, value);
                if (field.type == REFERENCE && objects.get(value) instanceof Array array) {
                    long first = read(array.elements, array.type);
                    long last = read(array.elements.position((array.length - 1) * SIZES[array.type]), array.type);
                    values.put(field.name, List.of(array.type, array.length, first == id ? "itself" : first, last));
                }
            }
        }
        show(values, sample.values.remaining());
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Sample sample = new Sample();
        sample.large[sample.large.length - 1] = 77;
        new Sample();
        Sample.class.getName();
        Thread virtual = Thread.ofVirtual().start(HeapDumps::parkHolding);
        while (virtual.getState() != Thread.State.WAITING) Thread.sleep(1);
        diagnostics.dumpHeap("größe.hprof", true);
        java.lang.ref.Reference.reachabilityFence(sample);
        message("again", () -> diagnostics.dumpHeap("größe.hprof", true));
        message("nowhere", () -> diagnostics.dumpHeap("missing/heap.hprof", false));
        show(PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of("größe.hprof"))));

        HeapDumps dump = new HeapDumps();
        dump.readFile(ByteBuffer.wrap(Files.readAllBytes(Path.of("größe.hprof"))));
        dump.objects.forEach((id, object) -> {
            if (object instanceof Instance instance && dump.classNames.get(instance.type).equals("HeapDumps$Sample")) {
                dump.showSample(id, instance);
            }
        });
        show("frozen", dump.methodsOnStacks.contains("parkHolding"), dump.inFrames.stream()
                .anyMatch(id -> dump.objects.get(id) instanceof Instance held && dump.classNames.get(held.type).equals("HeapDumps$Parked")));
    }
}
