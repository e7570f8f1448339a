// Options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -Xmx64m
// Override: -XX:GCStressInterval=9973
import static harness.Show.show;

import harness.Collecting;
import harness.Loader;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Frames get their references back, whatever their depth and whatever code had their addresses before. */
public class FrozenFrames {
    public static final ContinuationScope SCOPE = new ContinuationScope("frames");

    public static void pause() { Continuation.yield(SCOPE); }

    static int down(int depth, int[] kept, Object absent) {
        int[] own = Collecting.amidGarbage(new int[] {depth});
        if (depth % 37 == 0) Thread.yield();
        int below = depth == 0 ? 0 : depth % 5 == 0 ? aside(depth, own) : down(depth - 1, own, absent);
        if (depth % 11 == 0) Thread.yield();
        return below + own[0] + kept[0] + (absent == null ? 0 : 1_000_000);
    }

    static int aside(int depth, int[] kept) {
        synchronized (kept) {
            return down(depth - 1, kept, null) + (Thread.holdsLock(kept) ? 0 : 1_000_000);
        }
    }

    static boolean isNumber(int[] cell, int number) { return cell[0] == number; }

    /** More references than are listed at once, with nulls among them, in frames that differ only in where they wait. */
    static boolean crowded(int n, int depth) {
        int[] a = {n}, b = {n + 1}, c = n % 2 == 0 ? null : a, d = {n + 3}, e = {n + 4}, f = {n + 5}, g = {n + 6}, h = {n + 7};
        pause();
        boolean holds = isNumber(a, n) & isNumber(b, n + 1) & (depth == 0 || crowded(n + 11, depth - 1));
        holds &= (c == null) == (n % 2 == 0) & isNumber(d, n + 3);
        pause();
        holds &= isNumber(e, n + 4);
        pause();
        return holds & isNumber(f, n + 5) & isNumber(g, n + 6) & isNumber(h, n + 7);
    }

    static void runBelow(int depth, Continuation body) {
        if (depth == 0) body.run(); else runBelow(depth - 1, body);
    }

    /** Each turn has another place on the stack. Some frames meet a collection while they are frozen, and some do not. */
    static void runInTurns(Runnable task, int turnsBetweenCollections) {
        Continuation body = new Continuation(SCOPE, task);
        for (int turn = 1; !body.isDone(); turn++) {
            runBelow(turn % 7, body);
            if (turn % turnsBetweenCollections == 0) System.gc();
        }
    }

    public static class Link implements IntUnaryOperator {
        public IntUnaryOperator next;

        @Override public int applyAsInt(int number) {
            int[] own = {number};
            pause();
            return (next == null ? 0 : next.applyAsInt(number + 1)) + own[0];
        }
    }

    /** Frames of more methods than a carrier has room for at first. Only they keep their classes. */
    static int throughManyClasses() {
        try {
            IntUnaryOperator first = null;
            for (int i = 0; i < 80; i++) {
                Class<?> copy = new Loader().copy("FrozenFrames$Link").loadClass("FrozenFrames$Link");
                var link = (IntUnaryOperator) copy.getConstructor().newInstance();
                copy.getField("next").set(link, first);
                first = link;
            }
            return first.applyAsInt(0);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** These two have the same code, but only one has a reference across the pause. */
    public static class KeepsObject implements IntUnaryOperator {
        static Object cell;

        static int step() {
            Object kept = cell;
            cell = null;
            pause();
            cell = kept;
            return 1;
        }

        @Override public int applyAsInt(int steps) {
            cell = new int[] {steps};
            for (int i = 0; i < steps; i++) step();
            return ((int[]) cell)[0];
        }
    }

    public static class KeepsNumber implements IntUnaryOperator {
        static int cell;

        static int step() {
            int kept = cell;
            cell = 0;
            pause();
            cell = kept;
            return 1;
        }

        @Override public int applyAsInt(int steps) {
            cell = 0x7654_3210;
            for (int i = 0; i < steps; i++) step();
            return cell;
        }
    }

    static int runFreshCopy(String name) throws ReflectiveOperationException {
        var copy = (IntUnaryOperator) new Loader().copy(name).loadClass(name).getConstructor().newInstance();
        int[] result = {0};
        Continuation body = new Continuation(SCOPE, () -> result[0] = copy.applyAsInt(3000));
        for (int turn = 0; !body.isDone(); turn++) {
            body.run();
            if (turn == 2990) System.gc();
        }
        return result[0];
    }

    public static void main(String[] args) throws Exception {
        Collecting.run(() -> Map.of("depths", depth -> {
            int[] result = {0};
            Thread thread = Thread.startVirtualThread(() -> result[0] = down(depth, new int[] {depth + 1}, null));
            thread.join();
            return result[0] == (depth + 1) * (depth + 1);
        }));
        runInTurns(() -> {
            boolean holds = true;
            for (int n = 0; n < 400; n++) holds &= crowded(n, n % 13);
            show("crowded", holds);
        }, 1999);
        runInTurns(() -> show("many classes", throughManyClasses()), 75);
        for (int round = 0; round < 4; round++) {
            for (String name : new String[] {"FrozenFrames$KeepsObject", "FrozenFrames$KeepsNumber"}) {
                show(name, runFreshCopy(name));
                System.gc();
                System.gc();
            }
        }
    }
}
