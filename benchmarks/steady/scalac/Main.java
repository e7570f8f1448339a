// Compiles a source with the compiler of Scala 3, itself a large program in Scala: enums, givens,
// pattern matching and comprehensions.

import dotty.tools.dotc.Driver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

public class Main {
  static Work work() throws Exception {
    Path folder = Files.createTempDirectory("scalac");
    Path source = Files.writeString(folder.resolve("Calculator.scala"), Inputs.file("Calculator.scala"));
    Path library = Path.of(scala.Option.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String[] arguments = {"-classpath", "" + library, "-sourceroot", "" + folder, "-d", "" + folder, "" + source};
    return () -> {
      if (new Driver().process(arguments).hasErrors()) throw new AssertionError("the source does not compile");
      long sum = 0;
      try (var files = Files.list(folder.resolve("sums"))) {
        for (Path file : files.sorted().toList()) {
          sum = Work.mix(sum, Arrays.hashCode(Files.readAllBytes(file)));
          Files.delete(file);
        }
      }
      return sum;
    };
  }
}
