import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import jdk.management.jfr.RemoteRecordingStream;

/** The way that Mission Control takes: FlightRecorderMXBean hands out a chunk's bytes as it grows. */
public class RemoteStream {
    public static void main(String[] args) throws Exception {
        CompletableFuture<String> word = new CompletableFuture<>();
        try (var stream = new RemoteRecordingStream(ManagementFactory.getPlatformMBeanServer())) {
            stream.onEvent("test.Milestone", event -> word.complete(event.getString("word")));
            stream.startAsync();
            new Subject.Milestone().commit();
            Checks.same("reached", word.get());
        }
        System.out.println("passed");
    }
}
