// Override: -XX:GCStressInterval=20000
import static harness.Show.*;

import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** What ThreadMXBean says of states, locks, deadlocks, counts and times. */
public class ThreadBeans {
    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object sink;

    static class Outer {}
    static class Inner {}

    interface Body {
        void run() throws Exception;
    }

    static Thread start(String name, Body body) {
        return Thread.ofPlatform().daemon().name(name).start(() -> {
            try {
                body.run();
            } catch (Exception interrupted) {
                sink = interrupted;
            }
        });
    }

    /** Waits until the thread rests for a lock whose class has `lock` in its name. */
    static void await(Thread thread, Thread.State state, String lock) throws InterruptedException {
        for (;; Thread.sleep(1)) {
            ThreadInfo info = THREADS.getThreadInfo(thread.threadId());
            if (info.getThreadState() == state && String.valueOf(info.getLockName()).contains(lock)) return;
        }
    }

    static void describe(Thread thread) {
        ThreadInfo info = THREADS.getThreadInfo(new long[] {thread.threadId()}, true, true)[0];
        show(info.getThreadName(), info.getThreadState(), info.isDaemon(), info.getPriority(),
                info.getLockInfo() == null ? null : info.getLockInfo().getClassName(), info.getLockOwnerName());
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            show("  holds", monitor.getClassName(), "in", monitor.getLockedStackFrame().getMethodName());
        }
        for (LockInfo synchronizer : info.getLockedSynchronizers()) show("  owns", synchronizer.getClassName());
    }

    static void lockOuter(Object outer, Object inner, Lock lock) throws InterruptedException {
        synchronized (outer) {
            lock.lock();
            try {
                waitOnInner(inner);
            } finally {
                lock.unlock();
            }
        }
    }

    static synchronized void waitOnInner(Object inner) throws InterruptedException {
        synchronized (inner) {
            inner.wait();
        }
    }

    /** It runs twice, so that the second time the frames may be compiled. */
    static void locks() throws Exception {
        Object outer = new Outer(), inner = new Inner();
        Lock lock = new ReentrantLock();
        Thread holder = start("holder", () -> lockOuter(outer, inner, lock));
        await(holder, Thread.State.WAITING, "Inner");
        Thread blocked = start("blocked", () -> {
            synchronized (outer) {
                sink = outer;
            }
        });
        Thread parked = start("parked", lock::lockInterruptibly);
        await(blocked, Thread.State.BLOCKED, "Outer");
        await(parked, Thread.State.WAITING, "Sync");
        for (Thread each : List.of(holder, blocked, parked)) describe(each);
        show("counted", THREADS.getThreadInfo(blocked.threadId()).getBlockedCount() > 0,
                THREADS.getThreadInfo(holder.threadId()).getWaitedCount() > 0);
        show("depths", THREADS.getThreadInfo(holder.threadId()).getStackTrace().length,
                THREADS.getThreadInfo(holder.threadId(), 2).getStackTrace().length);
        holder.interrupt();
        for (Thread each : List.of(holder, blocked, parked)) each.join();
        show("ended", THREADS.getThreadInfo(holder.threadId()), THREADS.getThreadCpuTime(holder.threadId()),
                THREADS.getThreadAllocatedBytes(holder.threadId()));
    }

    /** A thread whose lock has just come free is no longer blocked. */
    static void released() throws Exception {
        int ownerless = 0;
        for (int i = 0; i < 40; i++) {
            Object lock = new Outer();
            Thread waiter;
            synchronized (lock) {
                waiter = start("waiter", () -> hold(lock, () -> {}));
                await(waiter, Thread.State.BLOCKED, "Outer");
            }
            ThreadInfo info = THREADS.getThreadInfo(waiter.threadId());
            if (info != null && info.getThreadState() == Thread.State.BLOCKED && info.getLockOwnerId() == -1
                    && lock.toString().equals(info.getLockName())) ownerless++;
            waiter.join();
        }
        show("blocked by nobody", ownerless);
    }

    /** Nothing has given these threads any work yet. */
    static void idleThreadsOfJdk() {
        Thread.getAllStackTraces().entrySet().stream()
                .filter(each -> Set.of("Reference Handler", "Finalizer", "Common-Cleaner").contains(each.getKey().getName()))
                .map(each -> each.getKey().getName() + " has frames " + (each.getValue().length > 0)).sorted().forEach(line -> show(line));
    }

    static void counts() throws Exception {
        int live = THREADS.getThreadCount(), daemons = THREADS.getDaemonThreadCount();
        long started = THREADS.getTotalStartedThreadCount();
        THREADS.resetPeakThreadCount();
        Thread sleeper = start("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
        show("one more", THREADS.getThreadCount() - live, THREADS.getDaemonThreadCount() - daemons,
                THREADS.getTotalStartedThreadCount() - started,
                Arrays.stream(THREADS.getAllThreadIds()).anyMatch(id -> id == sleeper.threadId()));
        sleeper.interrupt();
        sleeper.join();
        show("gone again", THREADS.getThreadCount() - live, THREADS.getPeakThreadCount() - live);
    }

    static void measures() throws Exception {
        long self = Thread.currentThread().threadId();
        for (long start = THREADS.getCurrentThreadCpuTime(); THREADS.getThreadCpuTime(self) == start; ) sink = new Object();
        long allocated = THREADS.getCurrentThreadAllocatedBytes(), total = THREADS.getTotalThreadAllocatedBytes();
        sink = new byte[1 << 20];
        show("allocated", (THREADS.getCurrentThreadAllocatedBytes() - allocated) >> 20, THREADS.getTotalThreadAllocatedBytes() - total >= 1 << 20);
        long[] ids = {self, Long.MAX_VALUE};
        for (long[] each : List.of(THREADS.getThreadCpuTime(ids), THREADS.getThreadUserTime(ids), THREADS.getThreadAllocatedBytes(ids))) {
            show(each[0] >= 0, each[1]);
        }
        show("untimed", THREADS.getThreadInfo(self).getWaitedTime());
        THREADS.setThreadContentionMonitoringEnabled(true);
        Thread.sleep(30);
        show("timed", THREADS.getThreadInfo(self).getWaitedTime() >= 29);
        effect("no such identifier", () -> THREADS.getThreadInfo(0));
    }

    static void cross(String name, Object first, Object second, CyclicBarrier met) {
        start(name, () -> hold(first, () -> {
            met.await();
            hold(second, () -> {});
        }));
    }

    static void hold(Object lock, Body body) throws Exception {
        if (lock instanceof Lock explicit) {
            explicit.lock();
            body.run();
        } else {
            synchronized (lock) {
                body.run();
            }
        }
    }

    static List<String> names(long[] ids) {
        return ids == null ? List.of() : Arrays.stream(THREADS.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
    }

    static void deadlocks() throws Exception {
        show("none yet", THREADS.findDeadlockedThreads(), THREADS.findMonitorDeadlockedThreads());
        Object a = new Object(), b = new Object(), c = new Object(), d = new ReentrantLock();
        CyclicBarrier met = new CyclicBarrier(4);
        cross("monitor 1", a, b, met);
        cross("monitor 2", b, a, met);
        cross("mixed 1", c, d, met);
        cross("mixed 2", d, c, met);
        while (names(THREADS.findDeadlockedThreads()).size() < 4) Thread.sleep(1);
        show(names(THREADS.findDeadlockedThreads()), names(THREADS.findMonitorDeadlockedThreads()));
        show(Arrays.stream(THREADS.dumpAllThreads(true, false, 1)).filter(info -> info.getLockOwnerId() > 0).count());
    }

    public static void main(String[] args) throws Exception {
        idleThreadsOfJdk();
        locks();
        locks();
        released();
        counts();
        measures();
        deadlocks();
        Thread virtual = Thread.ofVirtual().start(LockSupport::park);
        show("virtual", THREADS.getThreadInfo(virtual.threadId()), THREADS.getThreadCpuTime(virtual.threadId()));
    }
}
