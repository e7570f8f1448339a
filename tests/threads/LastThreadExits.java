import static harness.Show.effect;
import static harness.Show.show;

/** The VM outlives main while a user thread runs, ignores daemons, and then runs the shutdown hooks. */
public class LastThreadExits {
    static volatile Object sink;

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        Thread.ofPlatform().daemon().start(() -> {
            while (true) sink = new int[16];
        });
        Thread.ofPlatform().daemon().start(() -> effect("sleep", () -> Thread.sleep(Long.MAX_VALUE)));
        Thread.ofPlatform().start(() -> {
            effect("join main", main::join);
            Thread.ofPlatform().start(() -> show("started after main ended", main.getState()));
        });
        show("main ends");
    }
}
