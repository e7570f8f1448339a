import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import jdk.jfr.Recording;
import jdk.jfr.consumer.*;

/** What the recorder's test programs share. */
final class Checks {
    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static void same(Object expected, Object actual) {
        check(Objects.equals(expected, actual), "expected " + expected + ", but got " + actual);
    }

    /** Stops and closes the recording. */
    static List<RecordedEvent> eventsOf(Recording recording) throws IOException {
        Path file = Files.createTempFile(Path.of("."), "test", ".jfr");
        try (recording) {
            recording.stop();
            recording.dump(file);
            return RecordingFile.readAllEvents(file);
        } finally {
            Files.delete(file);
        }
    }

    static List<RecordedEvent> named(List<RecordedEvent> events, String type) {
        return events.stream().filter(event -> event.getEventType().getName().equals(type)).toList();
    }

    /** The one event of that type that has the method on its stack. */
    static RecordedEvent from(List<RecordedEvent> events, String type, String method) {
        List<RecordedEvent> found = named(events, type).stream().filter(e -> methodsOf(e).contains(method)).toList();
        check(found.size() == 1, found.size() + " of " + type + " from " + method + " in " + named(events, type));
        return found.getFirst();
    }

    /** The newest first. */
    static List<String> methodsOf(RecordedEvent event) {
        RecordedStackTrace trace = event.getStackTrace();
        return trace == null ? List.of() : trace.getFrames().stream().map(f -> f.getMethod().getName()).toList();
    }
}
