// Options: -Xmx48m
// Override: -XX:GCStressInterval=20000
import static harness.Show.show;

import com.sun.management.HotSpotDiagnosticMXBean;
import harness.Loader;
import java.lang.management.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.ReentrantLock;

/** The heap and the threads are inspected while objects move and classes come and go. Argument: the rounds. */
public class Inspections {
    static volatile boolean isOver;

    public static class Visitor implements Runnable {
        @Override
        public synchronized void run() {
            List<Object> made = new ArrayList<>();
            for (int i = 0; i < 200; i++) made.add(new Visitor[i]);
        }
    }

    static void churn() {
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        byte[] classFile = Loader.classFile("Inspections$Visitor");
        Object[] kept = new Object[300];
        try {
            for (int i = 0; !isOver; i++) {
                Runnable visitor = (Runnable) new Loader().define(null, classFile).getConstructor().newInstance();
                visitor.run();
                kept[i % kept.length] = i % 2 == 0 ? new java.lang.ref.WeakReference<>(visitor) : List.of(visitor, new byte[20_000]);
            }
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        lock.unlock();
    }

    public static void main(String[] args) throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Thread churner = Thread.ofPlatform().start(Inspections::churn);
        Set<String> seen = new TreeSet<>();
        for (int left = args.length > 0 ? Integer.parseInt(args[0]) : 5; left > 0; ) {
            ThreadInfo info = threads.getThreadInfo(new long[] {churner.threadId()}, true, true)[0];
            if (Arrays.stream(info.getStackTrace()).noneMatch(frame -> frame.getClassName().equals("Inspections$Visitor"))) {
                Thread.sleep(1);
                continue;
            }
            for (LockInfo lock : info.getLockedSynchronizers()) seen.add(lock.getClassName());
            Path dump = Path.of(left-- + ".hprof");
            diagnostics.dumpHeap(dump.toString(), false);
            seen.add("dumped " + (Files.size(dump) > 100_000));
            Files.delete(dump);
        }
        isOver = true;
        churner.join();
        show(seen);
    }
}
