/** A thread that blocks real-time signals is sent one by the sampler, however long it runs. Argument: profiler.cc's library. */
@SuppressWarnings("restricted")
public class Deaf {
    static native void blockSignals();

    static native int takeSignals();

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        int queued = 0;
        while (queued == 0) {
            HotSpots.samplesOf(() -> {
                blockSignals();
                HotSpots.workFor(200);
            });
            queued = takeSignals();
        }
        System.out.println(queued + " queued");
    }
}
