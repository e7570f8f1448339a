import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

/** The events that the VM itself records. */
public class VmEvents {
    static class Gate {}

    static class Mortal {}

    /** A virtual thread that initialises it is pinned. */
    static class Pinner {
        static {
            LockSupport.parkNanos(30_000_000);
        }
    }

    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        Recording recording = new Recording(Configuration.getConfiguration("profile"));
        for (String type : "JavaMonitorEnter JavaMonitorWait ThreadPark VirtualThreadPinned Compilation".split(" ")) {
            recording.enable("jdk." + type).withoutThreshold();
        }
        for (String type : "ClassLoad ClassUnload Deoptimization".split(" ")) {
            recording.enable("jdk." + type).withStackTrace();
        }
        recording.enable("jdk.ThreadDump").with("period", "endChunk");
        recording.enable("jdk.CPULoad").withPeriod(Duration.ofMillis(20));
        recording.enable("jdk.ObjectAllocationSample").with("throttle", "100000/s");
        recording.start();
        contend(Thread.ofPlatform(), VmEvents::enterAsPlatform);
        contend(Thread.ofVirtual(), VmEvents::enterAsVirtual);
        awaitNotice();
        park();
        Thread.ofVirtual().start(VmEvents::pin).join();
        loadAndDrop();
        for (int i = 0; i < 300; i++) {
            allocateMuch();
            allocateLittle();
        }
        collect();
        for (int i = 0; i < 2_000_000; i++) surprise(1);
        surprise(-1);
        Thread.sleep(200);
        List<RecordedEvent> events = Checks.eventsOf(recording);
        checkThreads(events);
        checkMemory(events);
        checkCode(events);
        checkSettings(events);
        System.out.println("passed");
    }

    static final Gate GATE = new Gate();

    static void enterAsPlatform() {
        synchronized (GATE) {
            sink = null;
        }
    }

    static void enterAsVirtual() {
        synchronized (GATE) {
            sink = null;
        }
    }

    static void contend(Thread.Builder builder, Runnable enter) throws InterruptedException {
        Thread thread;
        synchronized (GATE) {
            thread = builder.name("contender").start(enter);
            while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(30);
        }
        thread.join();
    }

    static void awaitNotice() throws InterruptedException {
        synchronized (GATE) {
            GATE.wait(5);
        }
    }

    static void park() {
        LockSupport.parkNanos(GATE, 5_000_000);
    }

    static void pin() {
        sink = new Pinner();
    }

    static void loadAndDrop() throws Exception {
        try (var file = VmEvents.class.getResourceAsStream("VmEvents$Mortal.class")) {
            MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), false);
        }
    }

    static void allocateMuch() {
        for (int i = 0; i < 3000; i++) sink = new long[30];
    }

    static void allocateLittle() {
        for (int i = 0; i < 1000; i++) sink = new int[60];
    }

    static void collect() {
        System.gc();
        System.gc();
    }

    static int surprise(int value) {
        return value > 0 ? value : Integer.toString(value).length();
    }

    static void checkThreads(List<RecordedEvent> events) {
        for (String method : List.of("enterAsPlatform", "enterAsVirtual")) {
            RecordedEvent entered = Checks.from(events, "jdk.JavaMonitorEnter", method);
            Checks.same("VmEvents$Gate", entered.getClass("monitorClass").getName());
            Checks.same("contender", entered.getThread().getJavaName());
            Checks.check(entered.getDuration().toMillis() >= 30, entered);
        }
        Checks.same(
                "main",
                Checks.from(events, "jdk.JavaMonitorEnter", "enterAsPlatform").getThread("previousOwner").getJavaName());
        RecordedEvent waited = Checks.from(events, "jdk.JavaMonitorWait", "awaitNotice");
        Checks.check(waited.getBoolean("timedOut") && waited.getDuration("timeout").toMillis() == 5, waited);
        Checks.check(
                Checks.named(events, "jdk.ThreadPark").stream()
                        .anyMatch(parked -> parked.getThread().getJavaName().equals("main")
                                && parked.getDuration("timeout").equals(Duration.ofMillis(5))
                                && parked.getClass("parkedClass").getName().equals("VmEvents$Gate")),
                "no park");
        Checks.same("LockSupport.park", Checks.from(events, "jdk.VirtualThreadPinned", "pin").getString("blockingOperation"));
        Checks.check(
                Checks.named(events, "jdk.ThreadStart").stream()
                        .anyMatch(started -> started.getThread("thread").getJavaName().equals("contender")
                                && started.getThread("parentThread").getJavaName().equals("main")
                                && Checks.methodsOf(started).contains("contend")),
                "no start");
        Checks.check(!Checks.named(events, "jdk.ThreadEnd").isEmpty(), "no end");
    }

    static void checkMemory(List<RecordedEvent> events) {
        Checks.same(2, Checks.named(events, "jdk.SystemGC").size());
        RecordedEvent collection = Checks.named(events, "jdk.GarbageCollection").stream()
                .filter(event -> event.getString("cause").equals("System.gc()"))
                .findFirst()
                .orElseThrow();
        Checks.check(collection.getDuration("longestPause").isPositive(), collection);
        Map<String, Long> used = new HashMap<>();
        for (RecordedEvent summary : Checks.named(events, "jdk.GCHeapSummary")) {
            if (summary.getInt("gcId") == collection.getInt("gcId")) {
                used.put(summary.getString("when"), summary.getLong("heapUsed"));
            }
        }
        Checks.check(used.get("After GC") > 0 && used.get("Before GC") > 0, used);
        Checks.check(!Checks.named(events, "jdk.GCPhasePause").isEmpty(), "no pause");

        // An array takes 256 bytes.
        for (var site : Map.of("allocateMuch", 3000, "allocateLittle", 1000).entrySet()) {
            long weight = Checks.named(events, "jdk.ObjectAllocationSample").stream()
                    .filter(sample -> Checks.methodsOf(sample).indexOf(site.getKey()) == 0)
                    .mapToLong(sample -> sample.getLong("weight"))
                    .sum();
            double ratio = weight / (300.0 * 256 * site.getValue());
            Checks.check(ratio > 0.5 && ratio < 2, site + " weighs " + ratio + " of what it allocated");
        }
    }

    static void checkCode(List<RecordedEvent> events) {
        for (String kind : List.of("Load", "Unload")) {
            String field = kind.toLowerCase() + "edClass";
            Checks.check(
                    Checks.named(events, "jdk.Class" + kind).stream()
                            .anyMatch(event -> event.getClass(field).getName().startsWith(
                                    kind.equals("Load") ? "VmEvents$Pinner" : "VmEvents$Mortal")),
                    "no " + field);
        }
        for (String type : List.of("jdk.Compilation", "jdk.Deoptimization")) {
            Checks.check(
                    Checks.named(events, type).stream()
                            .anyMatch(event -> event.getString("method.name").equals("surprise")),
                    "no " + type);
        }
    }

    static void checkSettings(List<RecordedEvent> events) {
        Checks.same(
                ProcessHandle.current().pid(),
                Checks.named(events, "jdk.JVMInformation").getFirst().getLong("pid"));
        Checks.same(
                Runtime.getRuntime().maxMemory(),
                Checks.named(events, "jdk.GCHeapConfiguration").getFirst().getLong("maxSize"));
        Checks.check(
                Checks.named(events, "jdk.BooleanFlag").stream()
                        .anyMatch(flag -> flag.getString("name").equals("BackgroundCompilation")
                                && !flag.getBoolean("value")
                                && flag.getString("origin").equals("Command line")),
                "no flag");
        float load = Checks.named(events, "jdk.CPULoad").getFirst().getFloat("machineTotal");
        Checks.check(load >= 0 && load <= 1, load);
        Checks.check(Checks.named(events, "jdk.ThreadDump").getFirst().getString("result").contains("\"main\""), "no dump");
        String others = "CPUInformation GCConfiguration InitialSystemProperty InitialEnvironmentVariable OSInformation"
                + " PhysicalMemory SwapSpace NativeLibrary LongFlag ThreadAllocationStatistics GCHeapMemoryPoolUsage";
        for (String type : others.split(" ")) Checks.check(!Checks.named(events, "jdk." + type).isEmpty(), "no " + type);
    }
}
