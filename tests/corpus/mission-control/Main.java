import java.io.File;
import java.util.*;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.*;
import org.openjdk.jmc.common.unit.*;
import org.openjdk.jmc.flightrecorder.*;
import org.openjdk.jmc.flightrecorder.jdk.*;

/** Reads recordings of tests/recorder/Subject.java with Mission Control's parser. */
public class Main {
    public static void main(String[] args) throws Exception {
        IItemCollection whole = JfrLoaderToolkit.loadEvents(new File(args[0]));
        System.out.println("milestones " + topsOf(whole, "test.Milestone"));
        System.out.println("most sampled " + commonest(topsOf(whole, JdkTypeIDs.EXECUTION_SAMPLE)).startsWith("HotSpots."));
        System.out.println("most allocating " + topsOf(whole, JdkTypeIDs.OBJ_ALLOC_SAMPLE).containsKey("Subject.allocate"));
        System.out.println("contended " + topsOf(whole, JdkTypeIDs.MONITOR_ENTER).get("Subject.enter"));
        System.out.println("paused " + (whole.getAggregate(JdkAggregators.LONGEST_GC_PAUSE).doubleValue() > 0));
        System.out.println("heap used " + (whole.getAggregate(JdkAggregators.AVG_HEAP_USED_AFTER_GC).doubleValue() > 0));
        System.out.println("heap limit " + whole.getAggregate(JdkAggregators.HEAP_CONF_MAX_SIZE).longValueIn(UnitLookup.BYTE));

        IItemCollection salvaged = JfrLoaderToolkit.loadEvents(new File(args[1]));
        System.out.println("after kill -9 " + topsOf(salvaged, "test.Milestone"));
    }

    /** How many of the events have each method on top of their stacks. */
    static Map<String, Integer> topsOf(IItemCollection events, String type) {
        Map<String, Integer> counts = new TreeMap<>();
        for (IItemIterable items : events.apply(ItemFilters.type(type))) {
            IMemberAccessor<IMCStackTrace, IItem> traces = JfrAttributes.EVENT_STACKTRACE.getAccessor(items.getType());
            for (IItem item : items) {
                if (traces.getMember(item) == null) continue;
                var method = traces.getMember(item).getFrames().getFirst().getMethod();
                counts.merge(method.getType().getFullName() + "." + method.getMethodName(), 1, Integer::sum);
            }
        }
        return counts;
    }

    static String commonest(Map<String, Integer> counts) {
        return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    }
}
