// Runs a Ruby program that JRuby compiles to classes that call through invokedynamic: objects,
// blocks, enumerables, hashes, symbols and strings.

import org.jruby.Ruby;
import org.jruby.RubyInstanceConfig;

public class Main {
  static Work work() throws Exception {
    System.setProperty("jruby.compile.invokedynamic", "true");
    System.setProperty("jruby.jit.background", "false"); // The VM's compiler is then the only one to wait for.
    var configuration = new RubyInstanceConfig();
    configuration.setDisableGems(true);
    Ruby ruby = Ruby.newInstance(configuration);
    var report = ruby.executeScript(Inputs.file("library.rb"), "library.rb");
    var text = ruby.newString(Inputs.sentence(10, 4000));
    return () -> report.callMethod(ruby.getCurrentContext(), "call", text).toString().hashCode();
  }
}
