// Options: -Xss256k
// Override: -XX:GCStressInterval=20000
import static harness.Show.show;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** A stack overflow does not strike in the middle of taking a lock. */
public class ReservedStack {
    static final ReentrantLock[] LOCKS = new ReentrantLock[200];
    static final Throwable[] FAILURES = new Throwable[LOCKS.length];
    static int next;

    /** Takes a lock at each depth on the way back from an overflow. */
    static void descend() {
        try {
            descend();
        } catch (StackOverflowError bottom) {
            // The way back begins here.
        }
        if (next == LOCKS.length) return;
        int own = next++;
        try {
            LOCKS[own].lock();
        } catch (StackOverflowError failure) {
            FAILURES[own] = failure;
        }
    }

    public static void main(String[] args) {
        new ReentrantLock().lock();
        Arrays.setAll(LOCKS, _ -> new ReentrantLock());
        descend();
        show("struck inside", Arrays.stream(FAILURES).filter(Objects::nonNull).flatMap(failure -> Arrays.stream(failure.getStackTrace()))
                .anyMatch(frame -> frame.getMethodName().equals("initialTryLock")));
        show("torn", Arrays.stream(LOCKS).anyMatch(lock -> lock.isLocked() != lock.isHeldByCurrentThread()));
        show("the last is held", LOCKS[LOCKS.length - 1].isHeldByCurrentThread());
    }
}
