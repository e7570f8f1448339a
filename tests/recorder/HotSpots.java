import java.time.Duration;
import java.util.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

/**
 * Three methods take 60%, 30% and 10% of the time, as each is so many links of one chain of arithmetic.
 * Once they are inlined there is no safepoint in any, so a sampler that waits for one sees none of them.
 */
public class HotSpots {
    static final Map<String, Integer> TRUTH = Map.of("sixty", 60, "thirty", 30, "ten", 10);
    // Five points are then 4.5 standard deviations.
    static final int SAMPLES = 2000;
    static final int DEPTH = 20;

    static long sink;

    static long mix(long x) {
        x *= 0x9e3779b97f4a7c15L;
        return x ^ x >>> 29;
    }

    static long mix3(long x) {
        return mix(mix(mix(x)));
    }

    static long ten(long x) {
        return mix3(x);
    }

    static long thirty(long x) {
        return mix3(mix3(mix3(x)));
    }

    static long sixty(long x) {
        return mix3(mix3(mix3(mix3(mix3(mix3(x))))));
    }

    static long work(long x) {
        for (int i = 0; i < 10_000; i++) x = ten(thirty(sixty(x)));
        return x;
    }

    static void workFor(long milliseconds) {
        for (long end = System.nanoTime() + milliseconds * 1_000_000; System.nanoTime() < end; ) sink += work(sink | 1);
    }

    /** A virtual thread that has just been mounted has most of these frames in the heap. */
    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        for (int i = 0; i < 100; i++) {
            Thread.yield();
            workFor(2);
        }
    }

    static List<RecordedEvent> samplesOf(Runnable action) throws Exception {
        Recording recording = new Recording();
        recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
        recording.start();
        action.run();
        return Checks.named(Checks.eventsOf(recording), "jdk.ExecutionSample").stream()
                .filter(sample -> Checks.methodsOf(sample).contains("work"))
                .toList();
    }

    public static void main(String[] args) throws Exception {
        workFor(300);
        if (args.length > 0) {
            workFor(Long.parseLong(args[0]));
            return;
        }
        List<RecordedEvent> samples = new ArrayList<>();
        while (samples.size() < SAMPLES) samples.addAll(samplesOf(() -> workFor(1100)));
        for (var truth : TRUTH.entrySet()) {
            long count = samples.stream().filter(s -> Checks.methodsOf(s).contains(truth.getKey())).count();
            double percent = 100.0 * count / samples.size();
            System.out.printf("%s: %.1f%%%n", truth.getKey(), percent);
            Checks.check(Math.abs(percent - truth.getValue()) <= 5, truth);
        }
        Checks.check(
                samples.stream()
                        .flatMap(sample -> sample.getStackTrace().getFrames().stream())
                        .anyMatch(frame -> frame.getType().equals("Inlined") && frame.getMethod().getName().equals("mix")),
                "nothing is inlined");

        List<RecordedEvent> whole = List.of();
        while (whole.isEmpty()) {
            whole = samplesOf(HotSpots::descendOnVirtualThread).stream()
                    .filter(sample -> !sample.getStackTrace().isTruncated())
                    .toList();
        }
        for (RecordedEvent sample : whole) {
            Checks.check(sample.getThread("sampledThread").isVirtual(), sample);
            Checks.same(DEPTH + 1, Collections.frequency(Checks.methodsOf(sample), "descend"));
        }
        System.out.println("passed");
    }

    static void descendOnVirtualThread() {
        try {
            Thread.ofVirtual().start(() -> descend(DEPTH)).join();
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }
}
