import com.sun.jdi.*;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;

/** A program under JDI. It prints only what is the same on every VM. */
class Session {
    final Process process;
    final VirtualMachine vm;
    final EventRequestManager requests;
    /** That of the last event. */
    ThreadReference thread;

    private final String program;
    private final List<String> source;
    private final List<String> output = new ArrayList<>();
    private final Thread reader;
    private final Deque<Event> events = new ArrayDeque<>();
    private EventSet suspending;

    Session(Path sourceFile, List<String> java) throws Exception {
        program = sourceFile.getFileName().toString().replace(".java", "");
        source = Files.readAllLines(sourceFile);
        List<String> command = new ArrayList<>(java);
        command.add("-agentlib:jdwp=transport=dt_socket,server=y,includevirtualthreads=y,address=127.0.0.1:0");
        command.add(program);
        process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        BufferedReader lines = process.inputReader();
        String line = lines.readLine();
        while (!line.startsWith("Listening")) line = lines.readLine();
        reader = Thread.ofPlatform().daemon().start(() -> lines.lines().forEach(this::note));
        vm = attach(line.substring(line.lastIndexOf(' ') + 1));
        requests = vm.eventRequestManager();
    }

    private void note(String line) {
        if (line.startsWith("deoptimize ")) System.err.println(line);
        else if (!line.startsWith("Listening")) output.add(line);
    }

    private static VirtualMachine attach(String port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        return connector.attach(arguments);
    }

    /** What the last events suspended. */
    void resume() {
        if (suspending != null) suspending.resume();
        suspending = null;
    }

    /** It resumes the program once all events that came together have been taken. */
    Event next() throws InterruptedException {
        if (events.isEmpty()) {
            resume();
            suspending = vm.eventQueue().remove(40_000);
            if (suspending == null) throw new IllegalStateException("no event came");
            events.addAll(suspending);
        }
        Event event = events.remove();
        if (event instanceof LocatableEvent located) thread = located.thread();
        return event;
    }

    <T extends Event> T next(Class<T> kind) throws InterruptedException {
        Event event = next();
        if (!kind.isInstance(event)) throw new IllegalStateException("instead of " + kind + ": " + event);
        return kind.cast(event);
    }

    static boolean isPause(Event event) {
        return event instanceof BreakpointEvent hit && hit.location().method().name().equals("pause");
    }

    void toPause() throws InterruptedException {
        Event event = next();
        if (!isPause(event)) throw new IllegalStateException("instead of a pause: " + event);
    }

    /** Prints each event up to the next pause, and then deletes the requests. */
    void printToPause(EventRequest... made) throws Exception {
        for (EventRequest request : made) request.enable();
        for (Event event = next(); !isPause(event); event = next()) print(describe(event));
        requests.deleteEventRequests(List.of(made));
    }

    void finish() throws InterruptedException {
        while (!(next() instanceof VMDisconnectEvent)) continue;
        print("exit status " + process.waitFor());
        reader.join();
        output.forEach(line -> print("> " + line));
    }

    ClassType type(String nested) {
        return (ClassType) vm.classesByName(program + (nested.isEmpty() ? "" : "$" + nested)).getFirst();
    }

    Method method(String nested, String name) {
        return type(nested).methodsByName(name).getFirst();
    }

    /** It is hit once. */
    BreakpointRequest breakAt(String nested, String marker) throws AbsentInformationException {
        int line = 1;
        while (!source.get(line - 1).endsWith("// @" + marker)) line++;
        return breakAt(type(nested).locationsOfLine(line).getFirst());
    }

    BreakpointRequest breakAt(Location location) {
        BreakpointRequest request = requests.createBreakpointRequest(location);
        request.addCountFilter(1);
        request.enable();
        return request;
    }

    void runTo(String nested, String marker) throws Exception {
        breakAt(nested, marker);
        print(describe(next(BreakpointEvent.class)));
    }

    void step(int size, int depth) throws Exception {
        StepRequest request = requests.createStepRequest(thread, size, depth);
        for (String library : List.of("java.*", "jdk.*", "sun.*")) request.addClassExclusionFilter(library);
        request.addCountFilter(1);
        request.enable();
        // HotSpot misses a method's first instruction when it comes from a filtered one.
        String step = describe(next(StepEvent.class));
        print(size == StepRequest.STEP_MIN ? step : step.substring(0, step.lastIndexOf('@')));
        requests.deleteEventRequest(request);
    }

    Value get(int depth, String name) throws Exception {
        StackFrame frame = thread.frame(depth);
        return frame.getValue(frame.visibleVariableByName(name));
    }

    void set(int depth, String name, Value value) throws Exception {
        StackFrame frame = thread.frame(depth);
        frame.setValue(frame.visibleVariableByName(name), value);
    }

    void printLocals(int depth) throws Exception {
        StackFrame frame = thread.frame(depth);
        List<String> locals = new ArrayList<>();
        for (LocalVariable each : frame.visibleVariables()) locals.add(each.name() + "=" + show(frame.getValue(each)));
        print(frame.location().method().name() + " " + locals);
    }

    void printStack() throws IncompatibleThreadStateException {
        print(thread.frames().stream().map(frame -> show(frame.location())).collect(Collectors.joining(" < ")));
    }

    static void print(Object line) {
        System.out.println(line);
    }

    static String show(Location at) {
        if (at == null) return "nowhere";
        return at.method().isObsolete() ? "obsolete" : at.method().name() + ":" + at.lineNumber() + "@" + at.codeIndex();
    }

    static String show(Value value) {
        return switch (value) {
            case null -> "null";
            case StringReference string -> string.toString();
            case ArrayReference array -> array.getValues().stream().map(Session::show).toList().toString();
            case ThreadReference thread -> "thread " + thread.name();
            case ObjectReference object -> object.referenceType().name().replaceAll("/0x.*", "");
            default -> value.toString();
        };
    }

    static String describe(Event event) {
        String what = switch (event) {
            case BreakpointEvent _ -> "breakpoint";
            case StepEvent _ -> "step";
            case MethodEntryEvent _ -> "entry";
            case MethodExitEvent e -> "exit with " + show(e.returnValue());
            case AccessWatchpointEvent e -> "read " + e.field().name() + " of " + show(e.object()) + ": " + show(e.valueCurrent());
            case ModificationWatchpointEvent e -> "write " + e.field().name() + ": " + show(e.valueCurrent()) + " to " + show(e.valueToBe());
            case ExceptionEvent e -> show(e.exception()) + " for " + show(e.catchLocation());
            case MonitorContendedEnterEvent e -> "contends for " + show(e.monitor());
            case MonitorContendedEnteredEvent e -> "has entered " + show(e.monitor());
            case MonitorWaitEvent e -> "waits " + e.timeout() + " on " + show(e.monitor());
            case MonitorWaitedEvent e -> "has waited, timed out: " + e.timedout();
            default -> throw new IllegalStateException("unexpected: " + event);
        };
        LocatableEvent located = (LocatableEvent) event;
        // Where a thread stands as it waits for a lock is the VM's own affair.
        String where = what.matches("contends.*|has .*|waits.*") ? located.location().method().name() : show(located.location());
        return what + " in " + located.thread().name() + " at " + where;
    }
}
