import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/** Short strings: comparing, building, formatting, encoding and searching them. */
final class StringsKernels {
  private static final int N = 4096;
  // What is stored here has escaped, and must be allocated.
  private static Object sink;

  static Work shortEquals() {
    String[] a = Inputs.words(1, N);
    String[] b = Inputs.words(1, N);
    return () -> {
      long sum = 0;
      for (int i = 0; i < N; i++) sum += (a[i].equals(b[i]) ? 1 : 0) + (a[i].equals("length") ? 1 : 0);
      return sum;
    };
  }

  static Work shortChars() {
    String[] words = Inputs.words(1, N);
    char[] buffer = new char[64];
    return () -> {
      for (String word : words) {
        word.getChars(0, word.length(), buffer, 0);
        sink = new String(buffer, 0, word.length());
      }
      return sink.hashCode();
    };
  }

  /** Tests whether a character is one of a few, as hand-written lexers do. */
  static Work indexOfInConstant() {
    String text = Inputs.sentence(1, N);
    return () -> {
      long sum = 0;
      for (int i = 0; i < N; i++) sum += "#,[]{}&*".indexOf(text.charAt(i));
      return sum;
    };
  }

  static Work stringSwitch() {
    String[] verbs = {"get", "put", "post", "delete", "head", "options", "patch", "other"};
    String[] requests = Arrays.stream(Inputs.ints(4000, 8)).mapToObj(n -> new String(verbs[n].toCharArray())).toArray(String[]::new);
    return () -> {
      long sum = 0;
      for (String request : requests) {
        sum += switch (request) {
          case "get", "head" -> 1;
          case "put", "patch" -> 20;
          case "post" -> 300;
          case "delete" -> 4000;
          case "options" -> 50_000;
          default -> 0;
        };
      }
      return sum;
    };
  }

  static Work stringConcat() {
    String[] words = Inputs.words(1, 2000);
    return () -> {
      long sum = 0;
      for (int i = 1; i < words.length; i++) sum += (words[i] + '=' + i + ", after " + words[i - 1] + sum).hashCode() & 0xff;
      return sum;
    };
  }

  static Work stringFormat() {
    String[] words = Inputs.words(1, 200);
    return () -> {
      long sum = 0;
      for (int i = 0; i < words.length; i++) {
        sum += String.format(Locale.ROOT, "%-10s %5d %08x %.2f", words[i], i, i * 77, i / 3.0).hashCode();
      }
      return sum;
    };
  }

  static Work dateFormatting() {
    var start = LocalDate.of(2020, 1, 1).atStartOfDay();
    return () -> {
      long sum = 0;
      for (int i = 0; i < 100; i++) {
        String text = start.plusMinutes(i * 9973L).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
        sum += LocalDate.parse(text, DateTimeFormatter.ISO_LOCAL_DATE_TIME).toEpochDay();
      }
      return sum;
    };
  }

  static Work utf8() {
    String[] lines = Inputs.words(1, 500);
    for (int i = 0; i < lines.length; i++) lines[i] = lines[i].repeat(8) + (i % 2 == 0 ? "" : " \u00e0 12 \u20ac");
    return () -> {
      long sum = 0;
      for (String line : lines) sum += new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
      return sum;
    };
  }

  static Work regexFind() {
    String text = Inputs.sentence(1, 1000).replace(" k", "@k").replace(" m", ".m");
    var pattern = Pattern.compile("(\\w+)@(\\w+(?:\\.\\w+)*)");
    return () -> {
      long sum = 0;
      for (var matcher = pattern.matcher(text); matcher.find(); ) sum += matcher.group(2).length();
      return sum;
    };
  }
}
