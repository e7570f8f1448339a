// Runs a dynamically typed Groovy script, whose calls are invokedynamic sites: classes, traits,
// operators, closures, collections and interpolated strings.

import groovy.lang.Closure;
import groovy.lang.GroovyShell;
import java.util.List;

public class Main {
  static Work work() throws Exception {
    var report = (Closure<?>) new GroovyShell().evaluate(Inputs.file("depot.groovy"), "depot.groovy");
    List<String> words = List.of(Inputs.words(9, 3000));
    return () -> report.call(words).toString().hashCode();
  }
}
