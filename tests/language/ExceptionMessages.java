// Runs: 3
import static harness.Show.message;
import static harness.Show.show;

/** The messages of the exceptions that instructions throw, which people read and some programs parse. */
public class ExceptionMessages {
    static int zero;

    public static void main(String[] args) {
        int[] three = new int[3];
        Object[] strings = new String[1];
        Object text = "";
        message("idiv", () -> show(1 / zero));
        message("lrem", () -> show(1L % zero));
        message("load", () -> show(three[3]));
        message("store", () -> three[-1] = 0);
        message("size", () -> show(new int[zero - 2]));
        message("inner size", () -> show("", new int[1][zero - 3]));
        message("element", () -> strings[0] = 1);
        message("cast", () -> show((Integer) text));
        message("cast across loaders", () -> show((ExceptionMessages) text));
        message("cast of an array", () -> show((String) (Object) three));
        message("copy range", () -> System.arraycopy(three, 1, three, 0, 3));
        message("copy index", () -> System.arraycopy(strings, 0, strings, -1, 1));
        message("copy type", () -> System.arraycopy(three, 0, new long[3], 0, 3));
        message("notify", () -> text.notify());
        message("sleep", () -> Thread.sleep(-1));
        message("forName", () -> Class.forName("no.Such"));
        message("forName of a package", () -> Class.forName("java.lang."));
        message("boot forName", () -> Class.forName("no.Such", false, null));
        message("explicit null", () -> { throw new NullPointerException(); });
    }
}
