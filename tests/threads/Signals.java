import static harness.Show.show;
import static harness.Show.value;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;

/** Java handlers receive signals, and SIGTERM shuts down in order, with status 143. */
public class Signals {
    static void sendToSelf(String name) throws Exception {
        new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + ProcessHandle.current().pid()).start().waitFor();
    }

    public static void main(String[] args) throws Exception {
        ArrayBlockingQueue<sun.misc.Signal> received = new ArrayBlockingQueue<>(4);
        for (String name : List.of("USR1", "INT", "WINCH")) {
            sun.misc.Signal signal = new sun.misc.Signal(name);
            sun.misc.SignalHandler previous = sun.misc.Signal.handle(signal, received::add);
            show(signal.getNumber(), previous == sun.misc.SignalHandler.SIG_DFL);
            sun.misc.Signal.raise(signal);
            show("raised", received.take());
            sendToSelf(name);
            show("sent", received.take());
        }
        sun.misc.Signal.handle(new sun.misc.Signal("USR1"), sun.misc.SignalHandler.SIG_IGN);
        sendToSelf("USR1");
        value("unknown", () -> new sun.misc.Signal("NOSUCH"));
        value("uncatchable", () -> sun.misc.Signal.handle(new sun.misc.Signal("KILL"), received::add));
        value("reserved", () -> sun.misc.Signal.handle(new sun.misc.Signal("SEGV"), received::add));

        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook", received)));
        sendToSelf("TERM");
        Thread.sleep(Long.MAX_VALUE);
    }
}
