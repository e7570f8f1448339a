package app;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Uses each of java.base's native libraries, and tells what it runs on. */
public class Main {
    /** A test makes it return the number as a reference. */
    static class Unverifiable {
        static int number() {
            return 12345;
        }
    }

    static class Turns {
        static int taken;
    }

    /** Linking a lambda initialises it, as it has a default method. The writer of an archive must not. */
    interface Player {
        int TURN = ++Turns.taken;

        int turn();

        default void rest() {}
    }

    static Object answer(String question) throws Exception {
        return switch (question) {
            case "modules" -> ModuleLayer.boot().modules().stream().map(Module::getName).sorted().toList();
            case "resource" -> Main.class.getResourceAsStream("Main.class").readAllBytes().length > 0;
            case "zip" -> {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
                    out.write("zipped".getBytes());
                }
                yield new String(new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray())).readAllBytes());
            }
            case "child" -> new ProcessBuilder("sh", "-c", "exit 7").start().waitFor();
            case "libraries" -> Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains(".so"))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .collect(Collectors.joining("\n"));
            case "turns" -> List.of(Turns.taken, ((Player) () -> Player.TURN).turn(), Turns.taken);
            case "unverifiable" -> Unverifiable.number();
            default -> System.getProperty(question);
        };
    }

    public static void main(String[] args) throws Exception {
        for (String question : args) {
            System.out.println(answer(question));
        }
    }
}
