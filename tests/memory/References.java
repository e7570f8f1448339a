// Runs: 3
import static harness.Show.show;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

/** Soft, weak and phantom references, cleaners and the weak string table. */
public class References {
    static class Tagged extends WeakReference<Object> {
        final int[] payload = {7};

        Tagged(Object referent, ReferenceQueue<Object> queue) { super(referent, queue); }
    }

    static void strengths() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object strong = new Object();
        WeakReference<Object> kept = new WeakReference<>(strong, queue);
        PhantomReference<Object> keptPhantom = new PhantomReference<>(strong, queue);
        SoftReference<Object> soft = new SoftReference<>(new int[] {1});
        WeakReference<Object> behindSoft = new WeakReference<>(soft.get());
        Tagged lost = new Tagged(new Object(), queue);
        PhantomReference<Object> phantom = new PhantomReference<>(new Object(), queue);
        System.gc();
        show(kept.get() == strong, kept.refersTo(strong), keptPhantom.refersTo(strong), keptPhantom.get(), soft.get(), behindSoft.get());
        show(lost.get(), lost.refersTo(null), phantom.refersTo(null), lost.payload);
        show("queued", Set.of(queue.remove(), queue.remove()).equals(Set.of(lost, phantom)), queue.poll());

        kept.clear();
        keptPhantom.clear();
        show("cleared", kept.get(), keptPhantom.refersTo(null), kept.enqueue(), kept.enqueue(), queue.poll() == kept);
        Reference.reachabilityFence(strong);
    }

    /** Young collections must update or clear referents too, whichever of the two is older. */
    static void underAllocation() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<int[]> strong = new ArrayList<>();
        List<WeakReference<int[]>> weak = new ArrayList<>();
        for (int i = 0; i < 4_000; i++) {
            int[] referent = new int[2_000];
            referent[0] = i;
            weak.add(new WeakReference<>(referent, queue));
            if (i % 20 == 0) strong.add(referent);
        }
        int wrong = 0;
        for (int i = 0; i < weak.size(); i++) {
            int[] referent = weak.get(i).get();
            if (referent == null ? i % 20 == 0 : referent[0] != i) wrong++;
        }
        System.gc();
        for (int i = strong.size(); i < weak.size(); i++) queue.remove();
        show("wrong", wrong, "left", weak.stream().filter(reference -> reference.get() != null).count(), strong.size(), queue.poll());
    }

    public static void main(String[] args) throws Exception {
        strengths();
        underAllocation();

        WeakHashMap<Object, String> map = new WeakHashMap<>();
        map.put(References.class, "stays");
        map.put(new Object(), "goes");
        CountDownLatch cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);
        WeakReference<String> interned = new WeakReference<>("only interned".repeat(2).intern());
        System.gc();
        cleaned.await();
        while (map.size() > 1) Thread.yield();
        show(map.values(), interned.get(), "only interned".repeat(2).intern());
    }
}
