import static harness.Show.show;

/** Runtime.halt skips the hooks. */
public class Halt {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        show("halting");
        Runtime.getRuntime().halt(300);
    }
}
