import static harness.Show.*;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a VM says about its threads when native code faults, and when it is sent SIGQUIT. */
public class Crashes {
    static native int readAddress(long address);

    static native int recurse(int depth);

    /** Whether the lowest page of this thread's stack is closed, so that an overflow cannot go on into other memory. */
    static native boolean isGuarded();

    static void faultingCaller() {
        System.loadLibrary("jnitest");
        readAddress(8);
    }

    static synchronized void lockHolder() throws Exception {
        show("ready");
        System.in.read();
    }

    static Process start(String role) throws Exception {
        return new ProcessBuilder(System.getProperty("test.java"), "-cp", System.getProperty("java.class.path"),
                "-Djava.library.path=" + System.getProperty("java.library.path"), "Crashes", role)
                .redirectErrorStream(true)
                .start();
    }

    static void fault() throws Exception {
        Process child = start("fault");
        String report = new String(child.getInputStream().readAllBytes());
        show("fault gives", child.waitFor());
        Path log = Path.of("hs_err_pid" + child.pid() + ".log");
        if (Files.exists(log)) report += new String(Files.readAllBytes(log));
        show(report.contains("Java_Crashes_readAddress"), report.contains("Crashes.faultingCaller"));
    }

    /** HotSpot dies without a word here. */
    static void overflow() throws Exception {
        Process child = start("recurse");
        String report = new String(child.getInputStream().readAllBytes());
        show("overflow ends it", child.waitFor() != 0, !System.getProperty("java.vm.name").contains("Tenon")
                || report.contains("Java_Crashes_recurse") && report.contains("Crashes.main")
                        && report.contains("guarded true"));
    }

    static void quit() throws Exception {
        Process child = start("hold");
        BufferedReader output = child.inputReader();
        show(output.readLine());
        new ProcessBuilder("bash", "-c", "kill -QUIT " + child.pid()).start().waitFor();
        for (String wanted : List.of("Full thread dump.*", "\"main\".*", ".*Thread.State: RUNNABLE",
                "\tat Crashes.lockHolder\\(Crashes.java:\\d+\\)", "\t- locked <.*> \\(a java.lang.Class.*")) {
            show(output.lines().anyMatch(line -> line.matches(wanted)));
        }
        child.getOutputStream().close();
        output.lines().count();
        show("quit gives", child.waitFor());
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            fault();
            overflow();
            quit();
        } else if (arguments[0].equals("recurse")) {
            System.loadLibrary("jnitest");
            show("guarded", isGuarded());
            recurse(0);
        } else if (arguments[0].equals("fault")) {
            faultingCaller();
        } else {
            lockHolder();
        }
    }
}
