import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** Does what its arguments say, and waits for what the VM should then do unprompted. */
public class Quiet {
    static volatile Object held;

    static long residentMegabytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) / 256;
    }

    static boolean isOldGarbageFound() throws Exception {
        var queue = new ReferenceQueue<>();
        var phantom = new PhantomReference<>(held = new Object(), queue);
        System.gc();
        held = null;
        return queue.remove(10_000) == phantom;
    }

    static boolean doesSoftReferenceInUseStay() throws Exception {
        var soft = new SoftReference<>(new Object());
        for (int i = 0; i < 3 && soft.get() != null; i++) {
            Thread.sleep(5);
            System.gc();
        }
        return !soft.refersTo(null);
    }

    /** Frees 120 MB between blocks that stay, so that the C library keeps it. */
    static boolean isFreedMemoryReturned(boolean asks) throws Exception {
        long peak;
        try (Arena burst = Arena.ofConfined()) {
            for (int i = 1; i <= 2000; i++) {
                burst.allocate(60_000).fill((byte) 1);
                if (i % 100 == 0) Arena.global().allocate(60_000);
            }
            peak = residentMegabytes();
        }
        if (asks) {
            System.out.print(ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "systemTrimNativeHeap", null, null));
        }
        for (int i = 0; i < 200 && residentMegabytes() > peak - 60; i++) Thread.sleep(50);
        return residentMegabytes() <= peak - 60;
    }

    /** The dispatcher takes signals in turn, so the second comes after the dump. */
    static boolean quit() throws Exception {
        var lock = new ReentrantLock();
        lock.lock();
        held = lock;
        var done = new java.util.concurrent.CountDownLatch(1);
        sun.misc.Signal.handle(new sun.misc.Signal("WINCH"), signal -> done.countDown());
        new ProcessBuilder("sh", "-c", "kill -QUIT $PPID; kill -WINCH $PPID").start();
        done.await();
        return true;
    }

    public static void main(String[] args) throws Exception {
        for (String task : args) {
            String[] words = task.split("=");
            if (words.length == 2) {
                var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
                bean.setVMOption(words[0], words[1]);
                System.out.println(bean.getVMOption(words[0]).getValue());
                continue;
            }
            System.out.println(task + " " + switch (task) {
                case "garbage" -> isOldGarbageFound();
                case "freed", "trimmed" -> isFreedMemoryReturned(task.equals("trimmed"));
                case "soft" -> doesSoftReferenceInUseStay();
                case "quit" -> quit();
                default -> Thread.getAllStackTraces().size() > 0;
            });
        }
    }
}
