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
        for (int round = 0; round < 4; round++) {
            for (String name : new String[] {"FrozenFrames$KeepsObject", "FrozenFrames$KeepsNumber"}) {
                show(name, runFreshCopy(name));
                System.gc();
                System.gc();
            }
        }
    }
}
