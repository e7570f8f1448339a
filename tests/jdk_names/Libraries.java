import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** The symbols of a JDK's native libraries. */
final class Libraries {
    final Set<String> exports = new HashSet<>();
    /** Those that they want from a VM. */
    final Set<String> vmImports = new TreeSet<>();

    /** Each line has a symbol, and "import" or "export". */
    Libraries(String listing) throws IOException {
        for (String line : Files.readAllLines(Path.of(listing))) {
            String[] columns = line.split(" ");
            String symbol = columns[0].replaceFirst("@.*", "");
            if (columns[1].equals("export")) {
                exports.add(symbol);
            } else if (symbol.matches("(JVM|JNI|jio)_\\w+")) {
                vmImports.add(symbol);
            }
        }
        vmImports.removeAll(exports);
    }

    boolean define(Member method) {
        String name = "Java_" + mangle(method.holder()) + "_" + mangle(method.name());
        String parameters = method.descriptor().substring(1, method.descriptor().indexOf(')'));
        return exports.contains(name) || exports.contains(name + "__" + mangle(parameters));
    }

    private static String mangle(String text) {
        return text.replace("_", "_1").replace(";", "_2").replace("[", "_3").replace("$", "_00024").replace('/', '_');
    }
}
