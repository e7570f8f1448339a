// Options: -Xmx64m --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// Override: -XX:GCStressInterval=20000
import static harness.Collecting.ITEMS;
import static harness.Collecting.amidGarbage;
import static harness.Show.show;

import harness.Collecting;
import harness.Collecting.Check;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import jdk.internal.misc.Unsafe;

/**
 * Every kind of access to a reference, while the collector moves its object. Each check has slots of its own, so that no
 * other has brought them up to date, and compares what it finds with the same object reached by another way.
 */
public class MovingObjects {
    static final class Item {
        final int number;
        long count;

        Item(int number) { this.number = number; }
    }

    static final class Cell implements Cloneable {
        Object value;

        Cell(Object value) { this.value = value; }

        Cell copy() throws CloneNotSupportedException { return (Cell) clone(); }
    }

    record Count(long value) {}

    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long VALUE_OFFSET = UNSAFE.objectFieldOffset(Cell.class, "value");
    static final long REFERENT_OFFSET = UNSAFE.objectFieldOffset(Reference.class, "referent");
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);

    static final Item CONSTANT = amidGarbage(new Item(-1));
    static Item variable = CONSTANT;

    static final Item[] LOCKS = items();
    static final AtomicReference<Count> SWAPPED = new AtomicReference<>(new Count(0));
    static final LongAdder LOCKINGS = new LongAdder();
    static final LongAdder SWAPS = new LongAdder();

    static Item[] items() { return IntStream.range(0, ITEMS).mapToObj(i -> amidGarbage(new Item(i))).toArray(Item[]::new); }

    static <T> List<T> each(IntFunction<T> make) { return IntStream.range(0, ITEMS).mapToObj(make).toList(); }

    static Object[] copyOf(Item[] items) { return Arrays.copyOf(items, ITEMS, Object[].class); }

    static void atomics(Map<String, Check> checks, Item[] items) {
        Object[] set = copyOf(items), exchanged = copyOf(items), refused = copyOf(items), taken = copyOf(items);
        checks.put("compareAndSet", i -> ELEMENT.compareAndSet(set, i, items[i], items[i]));
        checks.put("compareAndExchange", i -> (Object) ELEMENT.compareAndExchange(exchanged, i, items[i], items[i]) == items[i]);
        checks.put("refused swap", i -> (Object) ELEMENT.compareAndExchange(refused, i, CONSTANT, CONSTANT) == items[i]);
        checks.put("getAndSet", i -> (Object) ELEMENT.getAndSet(taken, i, items[i]) == items[i]);
        checks.put("contended swap", i -> {
            SWAPS.increment();
            return SWAPPED.updateAndGet(count -> new Count(count.value + 1)).value > 0;
        });
        List<Cell> read = each(i -> new Cell(items[i])), swapped = each(i -> new Cell(items[i]));
        checks.put("Unsafe.getReference", i -> UNSAFE.getReference(read.get(i), VALUE_OFFSET) == items[i]);
        checks.put("Unsafe.compareAndSetReference", i -> UNSAFE.compareAndSetReference(swapped.get(i), VALUE_OFFSET, items[i], items[i]));
    }

    /** Each copy is made from the last, and is looked at only a round later. */
    static void copies(Map<String, Check> checks, Item[] items) {
        Cell[] cells = each(i -> new Cell(items[i])).toArray(Cell[]::new);
        checks.put("clone", i -> {
            Cell old = cells[i];
            cells[i] = old.copy();
            return old.value == items[i];
        });
        Item[][] arrays = each(i -> new Item[] {items[i]}).toArray(Item[][]::new);
        checks.put("clone of an array", i -> {
            Item[] old = arrays[i];
            arrays[i] = old.clone();
            return old[0] == items[i];
        });
        for (Class<? extends Object[]> type : List.of(Object[].class, Item[].class)) {
            Object[] from = copyOf(items), to = Arrays.copyOf(items, ITEMS, type);
            checks.put("arraycopy to " + type.getSimpleName(), i -> {
                boolean same = to[i] == items[i];
                System.arraycopy(from, i, to, i, 1);
                return same;
            });
        }
        // The only path to each object keeps moving behind a marker's back.
        Object[] left = copyOf(items()), right = new Object[ITEMS];
        checks.put("hiding", i -> {
            Object[] from = left[i] != null ? left : right, to = from == left ? right : left;
            to[i] = from[i];
            from[i] = null;
            return ((Item) to[i]).number == i;
        });
    }

    static void references(Map<String, Check> checks, Item[] items) {
        List<Reference<Item>> weak = each(i -> new WeakReference<>(items[i])), compared = each(i -> new WeakReference<>(items[i]));
        List<Reference<Item>> soft = each(i -> new SoftReference<>(items[i])), phantom = each(i -> new PhantomReference<>(items[i], null));
        checks.put("get", i -> weak.get(i).get() == items[i] && soft.get(i).get() == items[i]);
        checks.put("refersTo", i -> compared.get(i).refersTo(items[i]) && phantom.get(i).refersTo(items[i]));
        checks.put("revival by get", revival(Reference::get));
        checks.put("revival by Unsafe", revival(reference -> (Item) UNSAFE.getReference(reference, REFERENT_OFFSET)));
        List<String> interned = each(i -> ("moving " + i).intern());
        checks.put("intern", i -> new String(interned.get(i)).intern() == interned.get(i));
    }

    /** An object is held strongly in every other round. While it is, it must stay whole, and its reference uncleared. */
    static Check revival(Function<Reference<Item>, Item> get) {
        List<Reference<Item>> references = each(i -> new WeakReference<>(amidGarbage(new Item(i))));
        Item[] held = new Item[ITEMS];
        return i -> {
            Item item = held[i];
            held[i] = item == null ? get.apply(references.get(i)) : null;
            return item == null || item.number == i && references.get(i).refersTo(item);
        };
    }

    static void identities(Map<String, Check> checks, Item[] items) {
        checks.put("statics", i -> variable == CONSTANT && variable.number == -1);
        int[] hashes = new int[ITEMS];
        checks.put("identity hash", i -> {
            if (hashes[i] == 0) hashes[i] = items[i].hashCode();
            return hashes[i] == System.identityHashCode(items[i]);
        });
        long[] counts = new long[ITEMS];
        checks.put("primitive store", i -> ++items[i].count == ++counts[i]);
        checks.put("lock", i -> {
            synchronized (LOCKS[i]) {
                LOCKS[i].count++;
                LOCKINGS.increment();
                LOCKS[i].notifyAll();
                if (i == 0) LOCKS[i].wait(1);
                return Thread.holdsLock(LOCKS[i]);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        Collecting.run(() -> {
            Map<String, Check> checks = new HashMap<>();
            Item[] items = items();
            atomics(checks, items);
            copies(checks, items);
            references(checks, items);
            identities(checks, items);
            return checks;
        });
        show("lost swaps", SWAPS.sum() - SWAPPED.get().value);
        show("lost under locks", LOCKINGS.sum() - Arrays.stream(LOCKS).mapToLong(lock -> lock.count).sum());
    }
}
