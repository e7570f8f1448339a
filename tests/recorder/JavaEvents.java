import java.io.*;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

/** The API of jdk.jfr, and the events that Java code writes. It passes on HotSpot too. */
public class JavaEvents {
    abstract static class Base extends Event {
        int inherited = 7;
    }

    @Name("test.Everything")
    @Label("Everything")
    @Category({"One", "Two"})
    static class Everything extends Base {
        boolean flag = true;
        byte small = -3;
        char letter = 'ß';
        short medium = -300;
        long large = Long.MIN_VALUE;
        float single = 1.5f;
        double precise = -2.25;
        String text;
        Class<?> type = int[].class;
        Thread thread = Thread.currentThread();
    }

    @Name("test.Numbered")
    static class Numbered extends Event {
        int number;
        String text;
    }

    @Category("Before the one that matters")
    @Registered(false)
    abstract static class Shy extends Event {}

    @Name("test.Unregistered")
    static class Unregistered extends Shy {}

    @Name("test.Tick")
    @Period("20 ms")
    static class Tick extends Event {}

    public static void main(String[] args) throws Exception {
        // This class is initialised, and compiled, before there is any recorder.
        for (int i = 0; i < 50_000; i++) emit(i, null);
        Checks.check(!new Numbered().isEnabled(), "enabled with no recording");
        Checks.same("test.Numbered", EventType.getEventType(Numbered.class).getName());
        fields(true);
        fields(false);
        libraryEvents();
        manyChunks();
        streaming();
        System.out.println("passed");
    }

    static void emit(int number, String text) {
        Numbered event = new Numbered();
        event.number = number;
        event.text = text;
        event.commit();
    }

    static void fields(boolean isOnDisk) throws Exception {
        List<String> texts = Arrays.asList(null, "", "größe 𝄞\0", "pooled ".repeat(30), "long ".repeat(40_000));
        Recording recording = new Recording();
        recording.setToDisk(isOnDisk);
        recording.start();
        for (String text : texts) {
            Everything event = new Everything();
            event.begin();
            event.text = text;
            event.commit();
        }
        new Unregistered().commit();
        EventFactory factory = EventFactory.create(
                List.of(new AnnotationElement(Name.class, "test.Made" + isOnDisk)),
                List.of(new ValueDescriptor(String.class, "word")));
        Event made = factory.newEvent();
        made.set(0, "dynamic");
        made.commit();
        if (!isOnDisk) {
            // Stopping such a recording discards it.
            Path file = Path.of("memory.jfr");
            recording.dump(file);
            recording.close();
            checkFields(RecordingFile.readAllEvents(file), texts, isOnDisk);
        } else {
            checkFields(Checks.eventsOf(recording), texts, isOnDisk);
        }
    }

    static void checkFields(List<RecordedEvent> all, List<String> texts, boolean isOnDisk) {
        List<RecordedEvent> events = new ArrayList<>(Checks.named(all, "test.Everything"));
        events.sort(Comparator.comparing(RecordedEvent::getStartTime));
        Checks.same(texts, events.stream().map(event -> event.getString("text")).toList());
        RecordedEvent event = events.getFirst();
        Checks.same(
                List.of(7, true, (byte) -3, 'ß', (short) -300, Long.MIN_VALUE, 1.5f, -2.25),
                Arrays.stream("inherited flag small letter medium large single precise".split(" "))
                        .map(name -> event.<Object>getValue(name))
                        .toList());
        Checks.same("[I", event.getClass("type").getName());
        Checks.same("main", event.getThread("thread").getJavaName());
        Checks.same("system", event.getThread().getThreadGroup().getParent().getName());
        Checks.same(List.of("fields", "main"), Checks.methodsOf(event));
        RecordedFrame top = event.getStackTrace().getFrames().getFirst();
        Checks.same("app", top.getMethod().getType().getClassLoader().getName());
        Checks.check(top.getLineNumber() > 70, top);
        Checks.same(List.of(), Checks.named(all, "test.Unregistered"));
        Checks.same("dynamic", Checks.named(all, "test.Made" + isOnDisk).getFirst().getString("word"));
    }

    static void libraryEvents() throws Exception {
        Recording recording = new Recording();
        for (String type : "FileWrite SocketRead ThreadSleep JavaExceptionThrow VirtualThreadStart".split(" ")) {
            recording.enable("jdk." + type).withoutThreshold().withStackTrace();
        }
        recording.start();
        write();
        receive();
        nap();
        fail();
        Thread.ofVirtual().name("light").start(() -> emit(1, "virtual")).join();
        List<RecordedEvent> events = Checks.eventsOf(recording);
        Checks.same(3L, Checks.from(events, "jdk.FileWrite", "write3").getLong("bytesWritten"));
        Checks.same(1L, Checks.from(events, "jdk.SocketRead", "receive").getLong("bytesRead"));
        Checks.same(Duration.ofMillis(2), Checks.from(events, "jdk.ThreadSleep", "nap").getDuration("time"));
        Checks.same(
                "java.lang.ArithmeticException",
                Checks.from(events, "jdk.JavaExceptionThrow", "fail").getClass("thrownClass").getName());
        RecordedThread light = Checks.named(events, "test.Numbered").getFirst().getThread();
        Checks.check(light.isVirtual() && light.getJavaName().equals("light"), light);
        Checks.same(1, Checks.named(events, "jdk.VirtualThreadStart").size());
    }

    static void write() throws IOException {
        try (OutputStream file = new FileOutputStream("three")) {
            write3(file);
        }
    }

    static void write3(OutputStream file) throws IOException {
        file.write(new byte[3]);
    }

    static void receive() throws IOException {
        try (var server = new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress());
                var client = new java.net.Socket(server.getInetAddress(), server.getLocalPort());
                var served = server.accept()) {
            served.getOutputStream().write(1);
            client.getInputStream().read();
        }
    }

    static void nap() throws InterruptedException {
        Thread.sleep(2);
    }

    static int zero;

    static void fail() {
        try {
            zero = 1 / zero;
        } catch (ArithmeticException expected) {
            Checks.same("/ by zero", expected.getMessage());
        }
    }

    /** No event is lost or names a constant of another chunk, though chunks end under the writers. */
    static void manyChunks() throws Exception {
        int each = 10_000;
        Recording recording = new Recording();
        recording.start();
        List<Thread> threads = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual(), Thread.ofVirtual())) {
            threads.add(builder.name("writer").start(() -> {
                for (int i = 0; i < each; i++) {
                    emit(i, "a text that is long enough for the pool " + i / 100);
                    if (i % 500 == 0) java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
                }
            }));
        }
        for (int chunks = 0; chunks < 20 && threads.stream().anyMatch(Thread::isAlive); chunks++) {
            try (Recording other = new Recording()) {
                other.start();
            }
        }
        for (Thread thread : threads) thread.join();
        List<RecordedEvent> events = Checks.named(Checks.eventsOf(recording), "test.Numbered");
        Checks.same(each * threads.size(), events.size());
        for (RecordedEvent event : events) {
            Checks.same("a text that is long enough for the pool " + event.getInt("number") / 100, event.getString("text"));
            Checks.same("writer", event.getThread().getJavaName());
            Checks.same("emit", event.getStackTrace().getFrames().getFirst().getMethod().getName());
        }
    }

    static void streaming() throws Exception {
        CountDownLatch ticks = new CountDownLatch(3);
        CompletableFuture<String> text = new CompletableFuture<>();
        FlightRecorder.addPeriodicEvent(Tick.class, () -> new Tick().commit());
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent("test.Tick", event -> ticks.countDown());
            stream.onEvent("test.Numbered", event -> text.complete(event.getString("text")));
            stream.startAsync();
            emit(1, "streamed");
            Checks.same("streamed", text.get());
            ticks.await();
        }
    }
}
