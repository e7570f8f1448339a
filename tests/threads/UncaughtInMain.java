import static harness.Show.effect;
import static harness.Show.show;

import java.io.IOException;

// Fails on purpose.
/** An exception that ends main is reported, other threads and hooks still run, and the status is 1. */
public class UncaughtInMain {
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        System.setErr(System.out);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        Thread.ofPlatform().start(() -> effect("join main", main::join));
        throw new IllegalStateException("from main", new IOException("its cause"));
    }
}
