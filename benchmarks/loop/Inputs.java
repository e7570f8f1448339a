import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

/** Inputs that are the same in every run. */
public final class Inputs {
  private Inputs() {}

  /** Pronounceable words out of a vocabulary of 4,096, of which a few are frequent. */
  public static String[] words(long seed, int count) {
    var random = new Random(seed);
    var words = new String[count];
    for (int i = 0; i < count; i++) {
      var word = new StringBuilder();
      for (int n = random.nextInt(2 << random.nextInt(12)) + 20; n > 0; n /= 20) {
        word.append("bdklmnprst".charAt(n % 10)).append("aeiou".charAt(n % 20 / 4));
      }
      words[i] = word.toString();
    }
    return words;
  }

  public static String sentence(long seed, int words) {
    return String.join(" ", words(seed, words));
  }

  public static int[] ints(int count, int bound) {
    return new Random(1).ints(count, 0, bound).toArray();
  }

  public static byte[] bytes(int count) {
    var bytes = new byte[count];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  /** The given objects, over and over. */
  public static Object[] cycle(int count, Object... kinds) {
    var objects = new Object[count];
    Arrays.setAll(objects, i -> kinds[i % kinds.length]);
    return objects;
  }

  /** A file of the application's folder. */
  public static String file(String name) throws IOException {
    try (var stream = ClassLoader.getSystemResourceAsStream(name)) {
      if (stream == null) throw new FileNotFoundException(name + " is not on the class path");
      return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** Copies of a file, each with its number for $N, the next one's for $M, and a word for $WORD. */
  public static String[] variants(String name, int count) throws IOException {
    String text = file(name);
    String[] words = words(1, count);
    var variants = new String[count];
    Arrays.setAll(
        variants, i -> text.replace("$WORD", words[i]).replace("$N", "" + i).replace("$M", "" + (i + 1) % count));
    return variants;
  }
}
