// Options: -XX:+IgnoreUnrecognizedVMOptions -XX:-BackgroundCompilation -XX:ThoroughThreshold=0 -XX:CompileThreshold=40
// Options: -XX:TrapThreshold=1000000
// Override: -XX:GCStressInterval=9999
import static harness.Show.show;

/** Code that makes no call itself still checks the stack if one of its traps leads to a handler that does. */
public class TrapsThatRecurse {
    static class Row {
        int[] cells = {1};
    }

    /** The first check for null has no handler, and could be merged with those that have. */
    static int first(Row row) {
        int[] cells = row.cells;
        try {
            return cells[0];
        } catch (Throwable e) {
            return first(row) + 1;
        }
    }

    public static void main(String[] args) throws Exception {
        Row row = new Row();
        int sum = 0;
        for (int i = 0; i < 600; i++) sum += first(row);
        show("sum", sum);
        row.cells = null;
        Thread shallow = new Thread(null, () -> {
            try {
                first(row);
            } catch (StackOverflowError e) {
                show("without cells", "overflow");
            }
        }, "shallow", 200_000);
        shallow.start();
        shallow.join();
    }
}
