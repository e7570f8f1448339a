// Analyses a list of events with Clojure's persistent collections, lazy sequences, transducers,
// multimethods and protocols.

import clojure.java.api.Clojure;
import clojure.lang.IFn;
import java.util.List;

public class Main {
  static Work work() throws Exception {
    var load = Clojure.var("clojure.core", "load-string");
    var analyse = (IFn) load.invoke(Inputs.file("shop.clj"));
    Object words = Clojure.var("clojure.core", "vec").invoke(List.of(Inputs.words(5, 8000)));
    return () -> ((Number) analyse.invoke(words)).longValue();
  }
}
