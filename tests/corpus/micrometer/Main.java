import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.Statistic;
import io.micrometer.core.instrument.binder.jvm.*;
import io.micrometer.core.instrument.binder.system.*;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Prints which of the JVM's metrics have a value once the program has allocated and collected. */
public class Main {
    static final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    static volatile Object sink;

    static double sum(String name, String... tags) {
        double sum = 0;
        for (var meter : registry.find(name).tags(tags).meters()) {
            for (Measurement each : meter.measure()) {
                if (each.getStatistic() != Statistic.MAX && each.getValue() > 0) sum += each.getValue();
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        try (var collections = new JvmGcMetrics(); var pressure = new JvmHeapPressureMetrics()) {
            for (var binder : List.of(collections, pressure, new JvmMemoryMetrics(), new JvmThreadMetrics(), new ClassLoaderMetrics(),
                    new JvmInfoMetrics(), new ProcessorMetrics(), new UptimeMetrics(), new FileDescriptorMetrics())) {
                binder.bindTo(registry);
            }
            List<Object> kept = new ArrayList<>(List.of(ByteBuffer.allocateDirect(1 << 20)));
            // These come of notifications, and only from pools whose names Micrometer knows.
            List<String> late = List.of("jvm.gc.pause", "jvm.gc.memory.allocated", "jvm.gc.live.data.size", "jvm.memory.usage.after.gc");
            for (int round = 0; round < 100 && late.stream().anyMatch(name -> sum(name) == 0); round++) {
                for (int i = 0; i < 4000; i++) sink = new byte[1000];
                kept.add(new int[10_000]);
                System.gc();
                Thread.sleep(50);
            }
            for (var names : List.of(late, List.of("jvm.gc.max.data.size", "jvm.buffer.memory.used", "jvm.classes.loaded", "jvm.info",
                    "jvm.threads.live", "jvm.threads.peak", "jvm.threads.started", "process.cpu.time", "process.files.open",
                    "process.start.time", "process.uptime", "system.cpu.count"))) {
                for (String name : names) System.out.println(name + " " + (sum(name) > 0));
            }
            for (String area : List.of("heap", "nonheap")) {
                System.out.println(area + " " + (sum("jvm.memory.used", "area", area) > 0) + " " + (sum("jvm.memory.committed", "area", area) > 0));
            }
            System.out.println("runnable " + (sum("jvm.threads.states", "state", "runnable") > 0));
            System.out.println("cycles that count as pauses " + sum("jvm.gc.pause", "action", "end of GC cycle"));
            sink = kept;
        }
    }
}
