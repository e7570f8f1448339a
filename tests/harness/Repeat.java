package harness;

/**
 * Usage: Repeat CLASS COUNT. Calls a program's main several times. The compiler takes a method only
 * after it has run, so code that runs once would be tested in the interpreter alone.
 */
public final class Repeat {
    public static void main(String[] args) throws Exception {
        for (int run = Integer.parseInt(args[1]); run > 0; run--) {
            Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        }
    }
}
