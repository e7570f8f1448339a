import static com.sun.jdi.request.StepRequest.*;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/**
 * Uses each feature of JDI on Debuggee, and prints a transcript.
 *
 * <p>Arguments: Debuggee's source file, the folder of its classes, and the command that runs Java.
 */
public class Debugger extends Session {
    private final Path classes;

    Debugger(String[] args) throws Exception {
        super(Path.of(args[0]), List.of(args).subList(2, args.length));
        classes = Path.of(args[1]);
    }

    public static void main(String[] args) throws Exception {
        Debugger debugger = new Debugger(args);
        for (String chapter : List.of("start", "classes", "stepping", "locals", "compiledFrames", "watchpoints",
                "exceptions", "methods", "evaluation", "hotSwap", "dropping", "earlyReturn", "monitors", "heap",
                "suspension", "virtualThreads", "finish")) {
            print("== " + chapter);
            (chapter.equals("finish") ? Session.class : Debugger.class).getDeclaredMethod(chapter).invoke(debugger);
        }
    }

    ReferenceType awaitClass(String name) throws Exception {
        ClassPrepareRequest request = requests.createClassPrepareRequest();
        request.addClassFilter(name);
        request.enable();
        ClassPrepareEvent event = next(ClassPrepareEvent.class);
        requests.deleteEventRequest(request);
        print("prepared " + name + " in " + event.thread().name());
        return event.referenceType();
    }

    ThreadReference threadNamed(String name) {
        return vm.allThreads().stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    }

    void start() throws Exception {
        next(VMStartEvent.class);
        Set<String> absent = new TreeSet<>();
        for (var query : VirtualMachine.class.getMethods()) {
            if (query.getName().startsWith("can") && !(boolean) query.invoke(vm)) absent.add(query.getName());
        }
        print("cannot " + absent);
        awaitClass("Debuggee");
        requests.createBreakpointRequest(method("", "pause").location()).enable();
        toPause();
        printStack();
        print(thread.threadGroup().name() + " in " + thread.threadGroup().parent().name() + ", top " + vm.topLevelThreadGroups().getFirst().name());
        print("modules " + vm.allModules().stream().map(ModuleReference::name).filter("java.base"::equals).toList());
    }

    void classes() throws Exception {
        ClassType late = (ClassType) awaitClass("Debuggee$Late");
        print(late.genericSignature() + " " + late.interfaces().getFirst().name() + " " + late.sourceName() + " " + late.modifiers()
                + " " + late.majorVersion() + " " + show(late.classLoader()) + " initialized " + late.isInitialized());
        for (Field each : late.fields()) print(each.name() + " " + each.signature() + " " + each.genericSignature() + " " + each.modifiers());
        for (Method each : late.methods()) {
            print(each + " " + each.genericSignature() + " synthetic " + each.isSynthetic() + " " + each.allLineLocations().stream().map(Session::show).toList());
            if (each.isNative()) continue;
            print("  " + each.bytecodes().length + " bytes, " + each.variables().stream().map(v -> v.name() + " " + v.genericSignature()).toList());
        }
        runTo("Late", "initializer");
        printStack();
    }

    void stepping() throws Exception {
        runTo("", "stepping");
        for (int depth : new int[] {STEP_OVER, STEP_INTO, STEP_OVER, STEP_OUT, STEP_OVER, STEP_INTO, STEP_INTO, STEP_OUT, STEP_OUT}) {
            step(STEP_LINE, depth);
        }
        for (int i = 0; i < 4; i++) step(STEP_MIN, STEP_OVER);
        for (int i = 0; i < 8; i++) step(STEP_LINE, STEP_INTO);
        for (int i = 0; i < 3; i++) step(STEP_LINE, STEP_OVER);
    }

    void locals() throws Exception {
        runTo("", "locals");
        printLocals(0);
        set(0, "number", vm.mirrorOf(8));
        set(0, "word", vm.mirrorOf("eight"));
        set(0, "z", vm.mirrorOf(false));
        set(0, "b", vm.mirrorOf((byte) -128));
        set(0, "c", vm.mirrorOf('d'));
        set(0, "j", vm.mirrorOf(Long.MIN_VALUE));
        set(0, "f", vm.mirrorOf(0.25f));
        set(0, "d", vm.mirrorOf(1e100));
        ((ArrayReference) get(0, "array")).setValue(1, vm.mirrorOf(9));
        printLocals(0);
    }

    /** The breakpoint in the deepest method is set early, so that its callers are compiled without it. */
    void compiledFrames() throws Exception {
        toPause();
        BreakpointRequest never = requests.createBreakpointRequest(method("", "deepest").locationOfCodeIndex(12));
        never.enable();
        toPause();
        print(describe(next(BreakpointEvent.class)));
        requests.deleteEventRequest(never);
        printStack();
        printLocals(1);
        printLocals(2);
        ObjectReference point = (ObjectReference) get(2, "point");
        Field x = type("Point").fieldByName("x");
        ObjectReference next = (ObjectReference) point.getValue(type("Point").fieldByName("next"));
        print(point.getValue(x) + " " + next.getValue(x) + " same " + point.equals(get(1, "same")));
        point.setValue(x, vm.mirrorOf(1000));
        set(1, "wide", vm.mirrorOf(1_000_000L));
        set(2, "half", vm.mirrorOf(20_000.0));
        printLocals(1);
    }

    void watchpoints() throws Exception {
        toPause();
        ClassType account = type("Account");
        printToPause(requests.createAccessWatchpointRequest(account.fieldByName("balance")),
                requests.createModificationWatchpointRequest(account.fieldByName("balance")),
                requests.createModificationWatchpointRequest(account.fieldByName("owner")),
                requests.createModificationWatchpointRequest(account.fieldByName("total")));
    }

    void exceptions() throws Exception {
        toPause();
        ExceptionRequest request = requests.createExceptionRequest(null, true, true);
        request.addClassFilter("Debuggee*");
        printToPause(request);
    }

    void methods() throws Exception {
        toPause();
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        MethodExitRequest exits = requests.createMethodExitRequest();
        MethodExitRequest natives = requests.createMethodExitRequest();
        entries.addClassFilter("Debuggee$Traced");
        exits.addClassFilter("Debuggee$Traced");
        natives.addClassFilter("java.lang.Thread");
        natives.addThreadFilter(thread);
        printToPause(entries, exits, natives);
    }

    void evaluation() throws Exception {
        toPause();
        ClassType debuggee = type("");
        StringReference text = vm.mirrorOf("a");
        print(show(debuggee.invokeMethod(thread, method("", "join"), List.of(text, vm.mirrorOf(2L), vm.mirrorOf(0.5)), 0)));
        ObjectReference point = type("Point").newInstance(thread, method("Point", "<init>"), Arrays.asList(vm.mirrorOf(6), null), ClassType.INVOKE_SINGLE_THREADED);
        print(point.getValue(type("Point").fieldByName("x")));
        StringReference kept = (StringReference) get(1, "kept");
        print(show(kept.invokeMethod(thread, kept.referenceType().methodsByName("length").getFirst(), List.of(), 0)));
        try {
            debuggee.invokeMethod(thread, method("", "fail"), List.of(), 0);
        } catch (InvocationException e) {
            print("threw " + show(e.exception()));
        }
        printStack();
    }

    void hotSwap() throws Exception {
        toPause();
        String bytes = Files.readString(classes.resolve("Debuggee$Swapped.class"), StandardCharsets.ISO_8859_1);
        vm.redefineClasses(Map.of(type("Swapped"), bytes.replace("before", "after!").getBytes(StandardCharsets.ISO_8859_1)));
        printStack();
        runTo("Swapped", "unchanged");
        toPause();
        printStack();
        try {
            vm.redefineClasses(Map.of(type("Swapped"), bytes.replace("version", "renamed").getBytes(StandardCharsets.ISO_8859_1)));
        } catch (UnsupportedOperationException e) {
            print("refused");
        }
    }

    void dropping() throws Exception {
        runTo("", "lower");
        set(0, "c", vm.mirrorOf(30));
        thread.popFrames(thread.frame(0));
        printStack();
        runTo("", "lower");
        thread.popFrames(thread.frame(3));
        printStack();
        toPause();
        breakAt(method("", "checked").locationOfCodeIndex(4));
        print(describe(next(BreakpointEvent.class)));
        set(0, "x", vm.mirrorOf(50));
        thread.popFrames(thread.frame(0));
        printStack();
        ExceptionRequest request = requests.createExceptionRequest(null, false, true);
        request.enable();
        print(describe(next(ExceptionEvent.class)));
        requests.deleteEventRequest(request);
        set(0, "by", vm.mirrorOf(4));
        thread.popFrames(thread.frame(0));
        printStack();
    }

    void earlyReturn() throws Exception {
        toPause();
        runTo("", "nothing");
        thread.forceEarlyReturn(vm.mirrorOfVoid());
        runTo("", "wide");
        thread.forceEarlyReturn(vm.mirrorOf(1L << 50));
        step(STEP_MIN, STEP_INTO);
        runTo("", "object");
        thread.forceEarlyReturn(vm.mirrorOf("forced"));
        MethodExitRequest exit = requests.createMethodExitRequest();
        exit.addThreadFilter(thread);
        exit.enable();
        print(describe(next(MethodExitEvent.class)));
        requests.deleteEventRequest(exit);
    }

    void monitors() throws Exception {
        toPause();
        ObjectReference lock = (ObjectReference) get(1, "lock");
        for (MonitorInfo each : thread.ownedMonitorsAndFrames()) print("owns " + show(each.monitor()) + " at " + each.stackDepth());
        print("contended " + show(threadNamed("contender").currentContendedMonitor()));
        print("owner " + show(lock.owningThread()) + ", entered " + lock.entryCount() + ", waiting " + lock.waitingThreads().size());
        toPause();
        List<EventRequest> made = List.of(requests.createMonitorContendedEnterRequest(),
                requests.createMonitorContendedEnteredRequest(), requests.createMonitorWaitRequest(),
                requests.createMonitorWaitedRequest());
        made.forEach(EventRequest::enable);
        for (Event event = next(); !isPause(event); event = next()) {
            if (lock.equals(monitorOf(event))) print(describe(event));
        }
        requests.deleteEventRequests(made);
    }

    static ObjectReference monitorOf(Event event) {
        return switch (event) {
            case MonitorContendedEnterEvent e -> e.monitor();
            case MonitorContendedEnteredEvent e -> e.monitor();
            case MonitorWaitEvent e -> e.monitor();
            default -> ((MonitorWaitedEvent) event).monitor();
        };
    }

    void heap() throws Exception {
        toPause();
        ClassType node = type("Node");
        ArrayReference array = (ArrayReference) get(1, "array");
        ObjectReference shared = (ObjectReference) array.getValue(0);
        ObjectReference doomed = (ObjectReference) array.getValue(1);
        print(node.instances(0).size() + " instances, counted " + Arrays.toString(vm.instanceCounts(List.of(node))));
        print("referrers " + shared.referringObjects(0).stream().map(Session::show).sorted().toList());
        ClassUnloadRequest request = requests.createClassUnloadRequest();
        request.addClassFilter("Debuggee$Passing*");
        request.enable();
        print("unloaded " + next(ClassUnloadEvent.class).className().replaceAll("[./]0x.*", ""));
        type("").setValue(type("").fieldByName("done"), vm.mirrorOf(true));
        toPause();
        print("collected " + shared.isCollected() + " " + doomed.isCollected());
    }

    void suspension() throws Exception {
        toPause();
        thread = threadNamed("spinner");
        print("status " + thread.status() + ", suspended " + thread.isSuspended());
        int depth = 0;
        while (!thread.frame(depth).location().method().name().equals("spin")) depth++;
        set(depth, "ends", vm.mirrorOf(true));
        toPause();
        print("status " + threadNamed("sleeper").status());
        threadNamed("sleeper").interrupt();
        toPause();
        ClassType error = (ClassType) vm.classesByName("java.lang.Error").getFirst();
        ObjectReference thrown = error.newInstance(thread, error.concreteMethodByName("<init>", "()V"), List.of(), ClassType.INVOKE_SINGLE_THREADED);
        threadNamed("sleeper").stop(thrown);
    }

    void virtualThreads() throws Exception {
        toPause();
        toPause();
        thread = threadNamed("virtual");
        print("virtual " + thread.isVirtual() + ", status " + thread.status() + ", group " + thread.threadGroup().name());
        print(thread.frames().stream().map(frame -> frame.location().method().name()).distinct().toList());
        int depth = 0;
        while (!thread.frame(depth).location().method().name().equals("parkDeep")) depth++;
        printLocals(depth + 20);
        thread.suspend();
        breakAt("", "unparked");
        toPause();
        print("it has not run, though unparked");
        threadNamed("virtual").resume();
        print(describe(next(BreakpointEvent.class)));
        set(0, "word", vm.mirrorOf("longer word"));
        runTo("", "sleeps");
        step(STEP_LINE, STEP_OVER);
        step(STEP_LINE, STEP_OVER);
        printLocals(0);
        ThreadDeathRequest death = requests.createThreadDeathRequest();
        death.addThreadFilter(thread);
        death.enable();
        print("ended " + next(ThreadDeathEvent.class).thread().name());
    }
}
