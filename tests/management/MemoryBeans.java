// Options: -Xmx64m
// Override: -XX:GCStressInterval=50000
import static harness.Show.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Pools, collectors and their notifications, as far as they are alike under any collector. */
public class MemoryBeans {
    static final int BALLAST = 8 << 20;
    static final MemoryMXBean MEMORY = ManagementFactory.getMemoryMXBean();
    static final List<MemoryPoolMXBean> POOLS = ManagementFactory.getMemoryPoolMXBeans();
    static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
    static byte[] ballast;

    public static void main(String[] args) throws Exception {
        structure();
        usage();
        collections();
        thresholds();
    }

    static void structure() {
        Map<String, List<String>> managed = new HashMap<>();
        for (MemoryManagerMXBean manager : ManagementFactory.getMemoryManagerMXBeans()) {
            managed.put(manager.getName(), List.of(manager.getMemoryPoolNames()));
        }
        show("pools and managers agree", POOLS.stream().allMatch(pool -> pool.getMemoryManagerNames().length > 0
                && Arrays.stream(pool.getMemoryManagerNames()).allMatch(name -> managed.get(name).contains(pool.getName()))));
        MemoryPoolMXBean metadata = POOLS.stream().filter(pool -> pool.getName().equals("Metaspace")).findAny().get();
        show(metadata.getType(), metadata.getUsage().getUsed() > 0, metadata.getUsage().getMax(), metadata.getCollectionUsage());
        effect("threshold of metadata", () -> metadata.setCollectionUsageThreshold(1));
    }

    static long sumOverHeap(java.util.function.Function<MemoryPoolMXBean, MemoryUsage> usage) {
        return POOLS.stream().filter(pool -> pool.getType() == MemoryType.HEAP).mapToLong(pool -> usage.apply(pool).getUsed()).sum();
    }

    static void usage() {
        ballast = new byte[BALLAST];
        MemoryUsage heap = MEMORY.getHeapMemoryUsage();
        show("heap", heap.getUsed() > BALLAST, heap.getMax() == Runtime.getRuntime().maxMemory());
        show("other", MEMORY.getNonHeapMemoryUsage().getUsed() > 0, MEMORY.getNonHeapMemoryUsage().getMax());
        show("pools hold the ballast", sumOverHeap(MemoryPoolMXBean::getUsage) > BALLAST);
        System.gc();
        long with = sumOverHeap(MemoryPoolMXBean::getCollectionUsage);
        ballast = null;
        System.gc();
        show("a collection frees it", with - sumOverHeap(MemoryPoolMXBean::getCollectionUsage) > BALLAST / 2);
        long peak = sumOverHeap(MemoryPoolMXBean::getPeakUsage);
        POOLS.forEach(MemoryPoolMXBean::resetPeakUsage);
        show("the peak remembers it", peak - sumOverHeap(MemoryPoolMXBean::getPeakUsage) > BALLAST / 2);
    }

    static void collections() throws Exception {
        BlockingQueue<GarbageCollectionNotificationInfo> notices = new LinkedBlockingQueue<>();
        javax.management.NotificationListener listener = (notice, handback) -> {
            var info = GarbageCollectionNotificationInfo.from((CompositeData) notice.getUserData());
            if (info.getGcCause().equals("System.gc()")) notices.add(info);
        };
        for (var collector : COLLECTORS) ((NotificationEmitter) collector).addNotificationListener(listener, null, null);
        long before = COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
        System.gc();
        show("counted", COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum() > before);
        GarbageCollectionNotificationInfo notice = notices.take();
        for (var collector : COLLECTORS) ((NotificationEmitter) collector).removeNotificationListener(listener);

        GcInfo info = notice.getGcInfo();
        show(notice.getGcAction().startsWith("end of "), info.getId() > 0, info.getDuration() >= 0,
                info.getMemoryUsageBeforeGc().size() == POOLS.size(), info.getMemoryUsageAfterGc().containsKey("Metaspace"));
        var sender = (com.sun.management.GarbageCollectorMXBean) COLLECTORS.stream()
                .filter(collector -> collector.getName().equals(notice.getGcName())).findAny().get();
        show("kept", sender.getLastGcInfo().getId() >= info.getId(), sender.getCollectionTime() >= 0);
    }

    static void thresholds() throws Exception {
        MemoryPoolMXBean old = POOLS.stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findAny().get();
        BlockingQueue<String> notices = new LinkedBlockingQueue<>();
        ((NotificationEmitter) MEMORY).addNotificationListener((notice, handback) -> {
            var info = MemoryNotificationInfo.from((CompositeData) notice.getUserData());
            notices.add(notice.getType() + " " + info.getPoolName().equals(old.getName()) + " " + (info.getUsage().getUsed() >= BALLAST));
        }, null, null);
        ballast = new byte[BALLAST];
        System.gc();
        old.setUsageThreshold(BALLAST);
        show(notices.take(), old.isUsageThresholdExceeded(), old.getUsageThresholdCount());
        old.setCollectionUsageThreshold(BALLAST);
        System.gc();
        show(notices.take(), old.isCollectionUsageThresholdExceeded());
        effect("above the maximum", () -> old.setUsageThreshold(1L << 40));
    }
}
