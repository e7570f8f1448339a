// Override: -XX:GCStressInterval=49999
import static harness.Show.show;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Litmus tests: two threads race over many fresh cells, and no cell may show an outcome that the memory model forbids. */
public class MemoryModel {
    static final class Cell {
        volatile int x, y;
        int plainX, plainY, first, second;
        Frozen frozen;
    }

    static final class Frozen {
        final int value;
        final int[] values;

        Frozen(int value) {
            this.value = value;
            values = new int[] {value};
        }
    }

    static final VarHandle X = handle("plainX"), Y = handle("plainY");
    static final int ROUNDS = 20, CELLS = 2000;

    static VarHandle handle(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Keeps a thread within a few cells of the other, as long as that one has a processor. */
    static void walk(Cell[] cells, Consumer<Cell> actor, Cell mine, Cell other) {
        for (int i = 0; i < cells.length; i++) {
            if (i % 16 == 0) {
                mine.x = i + 1;
                for (int spins = 0; other.x <= i && spins < (i == 0 ? 20_000 : 200); spins++) Thread.onSpinWait();
            }
            actor.accept(cells[i]);
        }
    }

    static void litmus(String name, Consumer<Cell> one, Consumer<Cell> other, Predicate<Cell> isForbidden) throws InterruptedException {
        int forbidden = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Cell[] cells = new Cell[CELLS];
            for (int i = 0; i < CELLS; i++) cells[i] = new Cell();
            Cell here = new Cell(), there = new Cell();
            Thread thread = Thread.ofPlatform().start(() -> walk(cells, other, there, here));
            walk(cells, one, here, there);
            thread.join();
            for (Cell cell : cells) forbidden += isForbidden.test(cell) ? 1 : 0;
        }
        show(name, forbidden);
    }

    /** The read must stay in the loop, which is compiled long before the write comes. */
    static void progress(String name, Predicate<Cell> isSet, Consumer<Cell> set) throws InterruptedException {
        Cell cell = new Cell();
        Thread thread = Thread.ofPlatform().start(() -> {
            for (int spins = 0; !isSet.test(cell); spins++) {
                if (spins == 1_000_000) Thread.ofPlatform().start(() -> set.accept(cell));
            }
        });
        thread.join();
        show(name, "is seen");
    }

    public static void main(String[] args) throws InterruptedException {
        Predicate<Cell> bothMissed = c -> c.first == 0 && c.second == 0, flagWithoutData = c -> c.first == 1 && c.second == 0;
        litmus("volatile store, load", c -> { c.x = 1; c.first = c.y; }, c -> { c.y = 1; c.second = c.x; }, bothMissed);
        litmus("handle store, load", c -> { X.setVolatile(c, 1); c.first = (int) Y.getVolatile(c); },
                c -> { Y.setVolatile(c, 1); c.second = (int) X.getVolatile(c); }, bothMissed);
        litmus("full fence", c -> { c.plainX = 1; VarHandle.fullFence(); c.first = c.plainY; },
                c -> { c.plainY = 1; VarHandle.fullFence(); c.second = c.plainX; }, bothMissed);
        // The early read of the data invites the compiler to use its value again.
        litmus("volatile message", c -> { c.plainX = 1; c.y = 1; }, c -> { c.plainY = c.plainX; c.first = c.y; c.second = c.plainX; }, flagWithoutData);
        litmus("released message", c -> { c.plainX = 1; Y.setRelease(c, 1); },
                c -> { c.second = c.plainX; c.first = (int) Y.getAcquire(c); c.second |= c.plainX; }, flagWithoutData);
        litmus("opaque reads", c -> X.setOpaque(c, 1), c -> { c.first = (int) X.getOpaque(c); c.second = (int) X.getOpaque(c); }, flagWithoutData);
        litmus("final fields", c -> c.frozen = new Frozen(1), c -> {
            if (c.frozen instanceof Frozen frozen) { c.first = 1; c.second = frozen.value & frozen.values[0]; }
        }, flagWithoutData);
        litmus("atomic updates", c -> X.getAndAdd(c, 1), c -> { while (!X.weakCompareAndSet(c, c.first, c.first + 1)) c.first = (int) X.getVolatile(c); },
                c -> c.plainX != 2);
        Consumer<Cell> locked = c -> { synchronized (c) { synchronized (c) { c.plainX++; } c.plainX++; } };
        litmus("recursive locks", locked, locked, c -> c.plainX != 4);
        progress("volatile write", c -> c.x != 0, c -> c.x = 1);
        progress("opaque write", c -> (int) X.getOpaque(c) != 0, c -> X.setOpaque(c, 1));
    }
}
