// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// Override: -XX:GCStressInterval=9999
import static harness.Show.show;

import harness.Agent;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** A frame finishes in the code that it began in, with that code's constants, handlers and lines. */
public class RunningFrames {
    interface Pause {
        void run() throws Exception;
    }

    static class Work {
        static String inlined(Pause pause, boolean goesOn) throws Exception {
            Object held = new StringBuilder("held");
            pause.run();
            if (!goesOn) return "old";
            // None of this has been linked yet.
            System.gc();
            Supplier<String> lambda = () -> "old lambda";
            try {
                throw new java.util.EmptyStackException();
            } catch (java.util.EmptyStackException e) {
                return held + " old " + 1.5e300 + " " + new Work[2][3].length + " " + lambda.get() + " " + fresh() + " line "
                        + e.getStackTrace()[0].getLineNumber() + " "
                        + StackWalker.getInstance().walk(frames -> frames.findFirst()).get().getMethodName();
            }
        }

        static String fresh() { return "old"; }

        static long loop(Pause pause) throws Exception {
            long sum = 0;
            for (int i = 0; i < 600_000; i++) {
                if (i == 200_000) pause.run();
                sum += 1_000_003 + fresh().length();
            }
            return sum;
        }

        static int recurse(int depth) throws Exception {
            if (depth == 0) return 0;
            Agent.redefine(Work.class, "2");
            return recurse(depth - 1) * 1_000_000 + 100_001;
        }
    }

    static class Work_2 {
        static String inlined(Pause pause, boolean goesOn) throws Exception {
            Supplier<String> lambda = () -> "new lambda";
            java.util.function.Function<java.util.stream.Stream<StackWalker.StackFrame>, java.util.Optional<StackWalker.StackFrame>>
                    first = frames -> frames.findFirst();
            return "new";
        }

        static String fresh() { return "brand new"; }

        static long loop(Pause pause) { return -1; }

        static int recurse(int depth) throws Exception {
            if (depth == 0) return 0;
            RunningFrames.restore();
            return recurse(depth - 1) * 1_000_000 + 200_002;
        }
    }

    static volatile Pause during = () -> {};

    static void restore() throws Exception { Agent.redefine(Work.class, ""); }

    static String outer(boolean goesOn) throws Exception {
        return Work.inlined(RunningFrames::pause, goesOn);
    }

    static void pause() throws Exception { during.run(); }

    static void warmUp() throws Exception {
        restore();
        during = () -> {};
        for (int i = 0; i < 100_000; i++) outer(false);
    }

    static void inOtherThread(Thread.Builder builder) throws Exception {
        warmUp();
        CountDownLatch arrived = new CountDownLatch(1), redefined = new CountDownLatch(1);
        during = () -> {
            arrived.countDown();
            redefined.await();
        };
        Thread thread = builder.start(() -> harness.Show.value("other thread", () -> outer(true)));
        arrived.await();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        for (String version : List.of("2", "", "2")) Agent.redefine(Work.class, version);
        System.gc();
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (frame.getMethodName().equals("inlined")) show("waits in", frame.getClassName());
        }
        redefined.countDown();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        warmUp();
        during = () -> Agent.redefine(Work.class, "2");
        show(outer(true), "then", outer(true));

        warmUp();
        during = () -> {
            Agent.redefine(Work.class, "2");
            throw new IllegalStateException("through the old frame");
        };
        harness.Show.message("throwing", () -> outer(true));

        restore();
        show(Work.loop(() -> Agent.redefine(Work.class, "2")), "then", Work.loop(null));
        restore();
        show(Work.recurse(5));

        inOtherThread(Thread.ofPlatform());
        inOtherThread(Thread.ofVirtual());
    }
}
