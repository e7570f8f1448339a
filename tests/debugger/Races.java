import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.locks.LockSupport;

/** Has the agent of agent.cc call JVMTI while other threads get in its way. */
public class Races {
    enum Raw {
        ENTER, EXIT, WAIT, NOTIFY;

        String run() {
            return raw(ordinal());
        }
    }

    static native String raw(int action);
    static native boolean watchWeakly(Class<?>[] holder);

    static class Passing {
        static int field;
    }

    static volatile int waiters;

    public static void main(String[] args) throws Exception {
        notifyInterrupted();
        watchDyingClasses();
    }

    static Thread startWaiter(String[] results) {
        int place = waiters;
        Thread thread = Thread.ofPlatform().start(() -> {
            Raw.ENTER.run();
            waiters = place + 1;
            results[place] = Raw.WAIT.run();
            Raw.EXIT.run();
        });
        while (waiters == place) Thread.yield();
        return thread;
    }

    /** The notification goes to a waiter that has been interrupted, which must pass it on. */
    static void notifyInterrupted() throws InterruptedException {
        String[] results = new String[2];
        Thread first = startWaiter(results), second = startWaiter(results);
        Raw.ENTER.run();
        first.interrupt();
        while (first.isInterrupted()) Thread.yield();
        Raw.NOTIFY.run();
        Raw.EXIT.run();
        first.join();
        second.join();
        System.out.println(String.join(" ", results));
    }

    /** A watch that outlived its class would be found on a later one at the same address. */
    static void watchDyingClasses() throws Exception {
        Thread.ofPlatform().daemon().start(() -> {
            while (true) {
                System.gc();
                LockSupport.parkNanos(200_000);
            }
        });
        byte[] bytes;
        try (InputStream file = Races.class.getResourceAsStream("Races$Passing.class")) {
            bytes = file.readAllBytes();
        }
        int stale = 0;
        for (int i = 0; i < 100; i++) {
            if (watchWeakly(new Class<?>[] {MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()})) stale++;
        }
        System.out.println(stale + " stale watches");
    }
}
