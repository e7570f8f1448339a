import static harness.Show.show;
import static harness.Show.value;

import java.io.IOException;

/** Child processes: their streams, environment, exit status and death by signal. */
public class ChildProcesses {
    static Process shell(String script) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", script).redirectErrorStream(true);
        builder.environment().put("GIVEN", "välue");
        return builder.start();
    }

    static void finish(Process process) throws Exception {
        show(process.inputReader().lines().toList(), process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            show("child", args, System.getProperty("passed"));
            System.exit(5);
        }
        finish(shell("echo $GIVEN; echo error >&2; exit 3"));
        finish(shell("kill -KILL $$"));

        Process filter = shell("tr a-z A-Z");
        try (var input = filter.outputWriter()) {
            input.write("shout\n");
        }
        finish(filter);

        Process sleeper = shell("exec sleep 600");
        show(sleeper.isAlive(), sleeper.toHandle().parent().get().pid() == ProcessHandle.current().pid());
        sleeper.destroy();
        show(sleeper.onExit().get().exitValue());

        value("missing", () -> new ProcessBuilder("./no-such-command").start());
        finish(new ProcessBuilder(System.getProperty("test.java"), "-Dpassed=yes", "-cp", System.getProperty("java.class.path"), "ChildProcesses", "two words").start());
    }
}
