import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

/** A process for tools to record: it works, allocates and contends, and then waits for a line. */
public class Subject {
    @Name("test.Milestone")
    static class Milestone extends Event {
        String word = "reached";
    }

    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "work" -> work();
            case "serve" -> {
                System.out.println("ready");
                while (System.in.read() == 'w') {
                    work();
                    System.out.println("worked");
                }
            }
            case "flush" -> {
                commitAndFlush();
                System.out.println("ready");
                System.in.read();
            }
            case "halt" -> {
                Recording second = new Recording();
                second.start();
                second.stop();
                commitAndFlush();
                Runtime.getRuntime().halt(7);
            }
            case "salvage" -> {
                try (EventStream stream = EventStream.openRepository(Path.of(args[1]))) {
                    stream.setStartTime(java.time.Instant.EPOCH);
                    stream.onEvent("test.Milestone", event -> {
                        System.out.println(event.getString("word") + " " + Checks.methodsOf(event));
                        stream.close();
                    });
                    stream.start();
                }
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void commitAndFlush() throws Exception {
        CountDownLatch flushed = new CountDownLatch(1);
        EventStream stream = EventStream.openRepository();
        stream.onEvent("test.Milestone", event -> flushed.countDown());
        stream.setStartTime(java.time.Instant.EPOCH);
        stream.startAsync();
        new Milestone().commit();
        flushed.await();
    }

    static void work() throws InterruptedException {
        new Milestone().commit();
        Thread contender = new Thread(Subject::enter);
        synchronized (Subject.class) {
            contender.start();
            while (contender.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            HotSpots.workFor(300);
        }
        contender.join();
        allocate();
        System.gc();
    }

    static synchronized void enter() {
        sink = null;
    }

    static void allocate() {
        for (int i = 0; i < 400_000; i++) sink = new long[30];
    }
}
