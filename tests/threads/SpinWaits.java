import static harness.Show.show;

/** No read is moved out of a loop that calls Thread.onSpinWait, though its field is a plain one. */
public class SpinWaits {
    static boolean isReady;

    public static void main(String[] args) throws Exception {
        Thread waiter = Thread.ofPlatform().daemon().start(() -> {
            while (!isReady) Thread.onSpinWait();
        });
        Thread.sleep(300);  // For the loop to be compiled.
        isReady = true;
        waiter.join(20_000);
        show("ended", !waiter.isAlive());
    }
}
