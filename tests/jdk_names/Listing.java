import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The form of both lists: under each "[section]", lines of a holder and its words. "#" begins a comment. */
final class Listing {
    record Entry(String where, String section, String holder, String word) {}

    static List<Entry> read(String path) throws IOException {
        List<Entry> entries = new ArrayList<>();
        String section = "";
        int number = 0;
        for (String whole : Files.readAllLines(Path.of(path))) {
            number++;
            String line = whole.replaceFirst("#.*", "").strip();
            if (line.startsWith("[")) {
                section = line.substring(1, line.length() - 1);
                continue;
            }
            String[] words = line.split(" +");
            for (int i = 1; i < words.length; i++) {
                entries.add(new Entry(path + ":" + number, section, words[0], words[i]));
            }
        }
        return entries;
    }
}
