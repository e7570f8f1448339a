// Runs a script that Rhino has compiled to classes: objects, closures, arrays, strings, regular
// expressions and JSON.

import org.mozilla.javascript.Context;
import org.mozilla.javascript.Function;

public class Main {
  static Work work() throws Exception {
    Context context = Context.enter();
    var scope = context.initStandardObjects();
    var report = (Function) context.evaluateString(scope, Inputs.file("ledger.js"), "ledger.js", 1, null);
    Object[] text = {Inputs.sentence(6, 4000)};
    return () -> report.call(context, scope, scope, text).toString().hashCode();
  }
}
