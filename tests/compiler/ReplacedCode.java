// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:TuningDelay=0 -XX:-BackgroundCompilation -XX:ThoroughThreshold=3000
// Override: -XX:GCStressInterval=49999
import static harness.Show.mix;
import static harness.Show.show;

import harness.Loader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Callers stay right while the code that they call, and all that it bet on, is replaced again and again. */
public class ReplacedCode {
    /** Enough calls for quick code, and then code with probes, to give way. */
    static final int WARM = 8000;

    static final MutableCallSite RESTLESS = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MutableCallSite STEADY = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle CALL_RESTLESS = RESTLESS.dynamicInvoker(), CALL_STEADY = STEADY.dynamicInvoker();

    static int callBoth() throws Throwable { return (int) CALL_RESTLESS.invokeExact() * 1000 + (int) CALL_STEADY.invokeExact(); }

    static void callSites() throws Throwable {
        for (int target = 1; target <= 12; target++) {
            RESTLESS.setTarget(MethodHandles.constant(int.class, target));
            if (target == 11) STEADY.setTarget(MethodHandles.constant(int.class, 2));
            long sum = 0;
            for (int i = 0; i < WARM; i++) sum += callBoth();
            show("target", target, sum);
        }
    }

    static double blend(int a, long b, double c, String d, int e, long f, float g, int h) { return a + b * 2 + c * 3 + d.length() + e * 5 + f * 7 + g + h; }

    static double negated(int a, long b, double c, String d, int e, long f, float g, int h) { return -blend(a, b, c, d, e, f, g, h); }

    static double callHandle(MethodHandle handle, int i) throws Throwable { return (double) handle.invokeExact(i, i + 1L, 0.5, "abc", -i, 9L, 2f, i & 7); }

    static void variableHandles() throws Throwable {
        MethodType type = MethodType.methodType(double.class, int.class, long.class, double.class, String.class, int.class, long.class, float.class, int.class);
        MethodHandle[] handles = {MethodHandles.lookup().findStatic(ReplacedCode.class, "blend", type), MethodHandles.lookup().findStatic(ReplacedCode.class, "negated", type)};
        double sum = 0;
        for (int i = 0; i < WARM; i++) sum += callHandle(handles[i % 3 / 2], i);
        show("handles", sum);
    }

    public static class Step { public int of(int x) { return x + 1; } }
    public static class LongStep extends Step { @Override public int of(int x) { return x + 100; } }

    static Step step = new Step();

    /** Inlining gives up on the recursion, so each piece of its code also calls the method by name. */
    static int descend(int depth, int key) {
        if (depth > 0) return descend(depth - 1, key) * 3 + step.of(depth);
        return switch (key) {
            case 0 -> 7;
            case 1 -> 11;
            case 2, 3 -> 13;
            case 4 -> 17;
            case 900 -> 19;
            default -> -key;
        };
    }

    public static int enter(int key) { return descend(5, key); }

    static long sumOver(int... keys) {
        long seen = 0;
        for (int i = 0; i < WARM; i++) seen = mix(seen, enter(keys[i % keys.length]));
        return seen;
    }

    static void directCalls() throws Exception {
        for (int key : new int[] {0, 3, 900, -5}) show("key", key, sumOver(0, key));
        // By name, so that verifying this class does not load the subclass early.
        step = (Step) Class.forName("ReplacedCode$LongStep").getConstructor().newInstance();
        show("overridden", sumOver(0, 1, 2, 4, 5));
    }

    /** Its switches run several times a call, so that probes see enough to leave cases out. */
    static int dispatch(int key) { return caseOf(key) + caseOf(key) * 31 + (key < 0 ? 0 : dispatch(-1)); }

    static int caseOf(int key) {
        int result = 0;
        switch (key) {
            case -1: return 1;
            case 0: result += 2;
            case 1: result += 4; break;
            case 2, 4: return 8;
            case 3: result = 16;
            default: result += key;
        }
        return result;
    }

    static void unreachedCases() {
        for (int i = 0; i < WARM; i++) dispatch(0);
        for (int key : new int[] {1, 2, 3, 4, 5, Integer.MAX_VALUE, -2}) show("case", key, dispatch(key));
    }

    public static class Guest implements IntUnaryOperator {
        static int down(int depth) { return depth == 0 ? enter(0) : down(depth - 1) + 1; }

        @Override public int applyAsInt(int x) { return down(x & 7); }
    }

    static int visit(Object guest, int x) { return guest instanceof IntUnaryOperator operator ? operator.applyAsInt(x) : 0; }

    /** Profiles name, and calls lead to and from, the classes that go. */
    static void unloading() throws Exception {
        for (int round = 0; round < 4; round++) {
            Object guest = new Loader().copy("ReplacedCode$Guest").loadClass("ReplacedCode$Guest").getConstructor().newInstance();
            long sum = 0;
            for (int i = 0; i < WARM; i++) sum += visit(guest, i);
            guest = null;
            System.gc();
            show("guest", round, sum, sumOver(1, 7));
        }
    }

    static class Account {
        long credit, debit;
        int torn, heldBetween;

        synchronized void add(int amount) {
            if (credit != debit) torn++;
            credit += amount;
            debit += amount;
        }

        synchronized void addTwice(int amount) {
            add(amount);
            add(amount);
        }
    }

    /** One lock serves for all of it, until the code meets the path that it has not seen. */
    static void transact(Account account, int i, boolean looks) {
        account.add(1);
        if (looks && Thread.holdsLock(account)) account.heldBetween++;
        account.add(2);
        if (i % 3 != 0) account.addTwice(4);
    }

    static void contention() throws InterruptedException {
        Account account = new Account();
        for (int i = 0; i < WARM; i++) transact(account, i, false);
        List<Thread> threads = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofPlatform(), Thread.ofVirtual())) {
            threads.add(builder.start(() -> {
                for (int i = 0; i < 3 * WARM; i++) transact(account, i, i > 2 * WARM && i % 1000 == 0);
            }));
        }
        for (Thread thread : threads) thread.join();
        show("account", account.credit, account.debit, account.torn, account.heldBetween);
    }

    public static void main(String[] args) throws Throwable {
        callSites();
        variableHandles();
        directCalls();
        unreachedCases();
        unloading();
        contention();
    }
}
