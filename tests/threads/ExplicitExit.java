import static harness.Show.effect;
import static harness.Show.show;

/** System.exit, from any thread, runs the hooks and does not wait for other threads. */
public class ExplicitExit {
    public static void main(String[] args) throws Exception {
        Thread removed = new Thread(() -> show("a removed hook"));
        Runtime.getRuntime().addShutdownHook(removed);
        Runtime.getRuntime().removeShutdownHook(removed);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.gc();
            effect("adding a hook during shutdown", () -> Runtime.getRuntime().addShutdownHook(removed));
        }));
        Thread.ofPlatform().start(() -> {
            try {
                System.exit(42);
            } finally {
                show("finally");
            }
        }).join();
        show("after exit");
    }
}
