import static harness.Show.show;
import static harness.Show.value;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** Code that was compiled when a method had one implementation sees the others, even in frames that are running. */
public class LateSubclasses {
    static final int WARM = 60_000;

    public static class Shape { int sides() { return 1; } }
    public static class Square extends Shape { @Override int sides() { return 4; } }

    public interface Source { default int next() { return 1; } }
    public static class One implements Source {}
    public static class Two implements Source { @Override public int next() { return 2; } }
    public static class Three extends One { @Override public int next() { return 3; } }
    public static class Four extends Two { @Override public int next() { return 4; } }

    public abstract static class Task { abstract boolean isDone(); }
    public static class Pending extends Task { @Override boolean isDone() { return false; } }
    public static class Done extends Task { @Override boolean isDone() { return true; } }

    public static class Leaf {}
    public static class Sprout extends Leaf {}

    /** By name, so that verifying this class does not load the subclass early. */
    static <T> T load(String name) throws Exception {
        return (T) Class.forName("LateSubclasses$".concat(name)).getConstructor().newInstance();
    }

    static Shape shape = new Shape();

    /** Every activation is below the call that loads the subclass. */
    static long recursive(int depth, boolean swap) throws Exception {
        if (depth > 0) return shape.sides() + recursive(depth - 1, swap) * 10 + shape.sides();
        if (swap) shape = load("Square");
        return 0;
    }

    static int poll(Source source) { return source.next(); }

    static boolean storeAndTest(Leaf[] leaves, Object candidate) {
        if (!(candidate instanceof Leaf leaf)) return false;
        leaves[0] = leaf;
        return true;
    }

    static volatile Task task = new Pending();
    static volatile int spins;

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int i = 0; i < WARM; i++) sum += recursive(3, false);
        show(sum, recursive(3, true));

        List<Source> sources = new ArrayList<>();
        for (String name : List.of("One", "Two", "Three", "Four")) {
            sources.add(load(name));
            sum = 0;
            for (int i = 0; i < WARM; i++) sum += poll(sources.get(i % sources.size()));
            show(name, sum);
        }

        Leaf[] leaves = new Leaf[1];
        for (int i = 0; i < WARM; i++) storeAndTest(leaves, i % 2 == 0 ? new Leaf() : "");
        Object sprout = load("Sprout");
        show(storeAndTest(leaves, sprout));
        value("covariant store", () -> storeAndTest((Leaf[]) Array.newInstance(sprout.getClass(), 1), new Leaf()));

        Thread spinner = Thread.ofPlatform().start(() -> {
            while (!task.isDone()) spins = Math.min(spins + 1, 10 * WARM);
        });
        while (spins < 10 * WARM) Thread.yield();
        task = load("Done");
        spinner.join();

        sum = 0;
        for (int i = 0; i < 2 * WARM; i++) {
            if (i == 2 * WARM - 10) SITE.setTarget(MethodHandles.constant(int.class, 1000));
            sum += (int) INVOKER.invokeExact();
        }
        show("call site", sum);
    }
}
