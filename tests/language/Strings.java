// Runs: 3
import static harness.Show.mix;
import static harness.Show.show;
import static harness.Show.value;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Literals, interning, both encodings of a string, and the operations that a VM likes to replace. */
public class Strings {
    static final String CONSTANT = "shared";

    static int runs;

    static class Elsewhere {
        static String literal() { return "shared"; }
    }

    static int größe(String 名前) {
        return 名前.length();
    }

    public static void main(String[] args) throws Exception {
        String built = new StringBuilder("sha").append("red").toString();
        String fresh = new StringBuilder("never seen before ").append(runs++).toString();
        show(CONSTANT == Elsewhere.literal(), built == CONSTANT, built.intern() == CONSTANT, fresh.intern() == fresh);
        show(Strings.class.getDeclaredField("CONSTANT").get(null) == CONSTANT, "€".intern() == new String("€").intern());
        show(Strings.class.getDeclaredMethod("größe", String.class).getParameters()[0].getName());
        for (String text : new String[] {"", "a\0b", "ÿé", "Ā€", "😀", "\ud800"}) {
            show(größe(text), text.hashCode(), text.chars().toArray(), text.getBytes(StandardCharsets.UTF_8));
        }

        long checksum = 0;
        for (char filler : new char[] {'a', 'é', '€'}) {
            for (int length = 1; length < 70; length += 1 + length / 12) {
                String same = String.valueOf(filler).repeat(length);
                for (int at : new int[] {0, length / 2, length - 1}) {
                    for (char odd : new char[] {'b', 'ÿ', 'Ā'}) {
                        char[] chars = same.toCharArray();
                        chars[at] = odd;
                        String other = new String(chars);
                        int[] results = {
                            same.equals(other) ? 1 : 0, other.equals(new String(chars)) ? 1 : 0, same.compareTo(other),
                            other.compareTo(same.substring(1)), other.indexOf(odd), other.lastIndexOf(filler),
                            other.indexOf(new String(new char[] {odd, filler})), other.hashCode(),
                            Arrays.hashCode(other.getBytes(StandardCharsets.ISO_8859_1)),
                            new String(other.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).hashCode(),
                            Arrays.mismatch(chars, same.toCharArray()), same.concat(other).hashCode(),
                        };
                        for (int result : results) checksum = mix(checksum, result);
                    }
                }
            }
            show(filler, checksum);
        }
        value("charAt", () -> "abc".charAt(3));
        value("wide charAt", () -> "€".charAt(-1));
    }
}
