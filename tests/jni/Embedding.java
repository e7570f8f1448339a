import static harness.Show.*;

import java.nio.file.Files;
import java.nio.file.Path;

/** Has a C++ program create the same kind of VM as this one, and end it in each way. */
public class Embedding {
    /** What the embedder calls. */
    static void run(String ending) {
        Thread caller = Thread.currentThread();
        show(caller.getName(), System.getProperty("embedded"), Embedding.class.desiredAssertionStatus());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        Thread spinner = new Thread(() -> {
            while (true) Thread.onSpinWait();
        });
        spinner.setDaemon(true);
        spinner.start();
        if (ending.equals("exit")) System.exit(7);
        new Thread(() -> effect("outliving the caller", caller::join)).start();
    }

    public static void main(String[] arguments) throws Exception {
        String library = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.endsWith("/libjvm.so"))
                .map(line -> line.substring(line.indexOf('/')))
                .findFirst()
                .orElseThrow();
        for (String ending : new String[] {"refuse", "destroy", "exit", "abort"}) {
            ProcessBuilder embedder = new ProcessBuilder(System.getProperty("java.library.path") + "/embedder",
                    library, "-Djava.class.path=" + System.getProperty("java.class.path"), ending);
            show(ending, "gives", embedder.inheritIO().start().waitFor());
        }
    }
}
