import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.file.Path;
import java.util.*;

/**
 * Stops Busy wherever it happens to be, looks at every variable, and asks for events that it at once gives up. None of
 * that may change what Busy computes.
 *
 * <p>Arguments: Busy's source file, and the command that runs Java.
 */
public class Meddler extends Session {
    static final int ROUNDS = Integer.getInteger("rounds", 25);

    private final Random random = new Random(1);

    Meddler(String[] args) throws Exception {
        super(Path.of(args[0]), List.of(args).subList(1, args.length));
    }

    public static void main(String[] args) throws Exception {
        new Meddler(args).run();
    }

    void run() throws Exception {
        next(VMStartEvent.class);
        resume();
        while (workers().size() < 5) Thread.sleep(10);
        ClassType busy = type("");
        for (int round = 0; round < ROUNDS; round++) {
            Thread.sleep(random.nextInt(8));
            vm.suspend();
            for (ThreadReference worker : workers()) rewriteVariables(worker);
            EventRequest request = anyRequest(busy);
            request.setSuspendPolicy(EventRequest.SUSPEND_NONE);
            request.addCountFilter(50);
            request.enable();
            vm.resume();
            Thread.sleep(2);
            requests.deleteEventRequest(request);
        }
        busy.setValue(busy.fieldByName("done"), vm.mirrorOf(true));
        finish();
    }

    List<ThreadReference> workers() {
        return vm.allThreads().stream().filter(each -> each.name().equals("worker")).toList();
    }

    /** Each gets the value that it has. */
    void rewriteVariables(ThreadReference worker) throws Exception {
        for (StackFrame frame : worker.frames()) {
            if (!frame.location().declaringType().name().equals("Busy")) {
                frame.thisObject();
                continue;
            }
            for (var entry : frame.getValues(frame.visibleVariables()).entrySet()) {
                if (!worker.isVirtual()) frame.setValue(entry.getKey(), entry.getValue());
            }
        }
    }

    EventRequest anyRequest(ClassType busy) throws Exception {
        List<ThreadReference> workers = workers();
        List<Location> lines = busy.allLineLocations();
        return switch (random.nextInt(6)) {
            case 0 -> requests.createBreakpointRequest(lines.get(random.nextInt(lines.size())));
            case 1 -> requests.createMethodExitRequest();
            case 2 -> requests.createExceptionRequest(null, true, true);
            case 3 -> requests.createModificationWatchpointRequest(busy.fieldByName("shared"));
            default -> requests.createStepRequest(workers.get(random.nextInt(workers.size())), StepRequest.STEP_LINE,
                    StepRequest.STEP_INTO + random.nextInt(3));
        };
    }
}
