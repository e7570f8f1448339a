import static harness.Show.show;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/** The process's first use of a reference queue is tried with ever more stack. Queues must work afterwards. */
public class QueueInFullStack {
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    static final WeakReference<Object> FIRST = new WeakReference<>(QUEUE, QUEUE);

    static void pollDeep() {
        try {
            pollDeep();
        } catch (StackOverflowError e) {
            QUEUE.poll();
        }
    }

    public static void main(String[] args) {
        FIRST.enqueue();
        pollDeep();
        WeakReference<Object> second = new WeakReference<>(QUEUE, QUEUE);
        show(QUEUE.poll(), second.enqueue(), QUEUE.poll() == second);
    }
}
