// Options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// Runs: 2
import static harness.Show.effect;
import static harness.Show.message;
import static harness.Show.show;

import java.util.Arrays;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The JDK's internal continuations, which some libraries use for generators. */
public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer"), INNER = new ContinuationScope("inner");

    static void inner() {
        for (int i = 0; i < 2; i++) {
            show("inner", i);
            Continuation.yield(INNER);
            Continuation.yield(OUTER);
        }
    }

    static void outer() {
        Continuation inner = new Continuation(INNER, Continuations::inner);
        while (!inner.isDone()) {
            inner.run();
            show("outer");
        }
        Continuation.pin();
        show(Continuation.isPinned(OUTER));
        message("pinned", () -> Continuation.yield(OUTER));
        Continuation.unpin();
        effect("unpinned twice", Continuation::unpin);
        throw new ArithmeticException();
    }

    public static void main(String[] args) {
        Continuation outer = new Continuation(OUTER, Continuations::outer);
        while (!outer.isDone()) {
            effect("run", outer::run);
            if (outer.isDone()) break;
            System.gc();
            show(Arrays.stream(outer.getStackTrace()).filter(frame -> frame.getClassName().equals("Continuations"))
                    .map(StackTraceElement::getMethodName).toList());
        }
        effect("again", outer::run);
    }
}
