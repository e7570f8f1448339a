package harness;

import java.util.Arrays;

/** Prints what a program observes, in a form that does not depend on addresses or hash codes. */
public final class Show {
    public interface Expression {
        Object evaluate() throws Throwable;
    }

    public interface Statement {
        void execute() throws Throwable;
    }

    private Show() {}

    /** Prints the values on one line, and arrays by their contents. */
    public static void show(Object... values) {
        StringBuilder line = new StringBuilder();
        for (Object value : values) {
            String wrapped = Arrays.deepToString(new Object[] {value});
            line.append(line.isEmpty() ? "" : " ").append(wrapped, 1, wrapped.length() - 1);
        }
        System.out.println(line);
    }

    /** Prints the expression's value, or the classes of what it throws and of its causes. */
    public static void value(String label, Expression expression) {
        try {
            show(label, "=", expression.evaluate());
        } catch (Throwable thrown) {
            show(label, "throws", causes(thrown));
        }
    }

    /** Prints that the statement completes, or the classes of what it throws and of its causes. */
    public static void effect(String label, Statement statement) {
        try {
            statement.execute();
            show(label, "completes");
        } catch (Throwable thrown) {
            show(label, "throws", causes(thrown));
        }
    }

    /** As {@link #effect}, for the exceptions whose message programs rely on. */
    public static void message(String label, Statement statement) {
        try {
            statement.execute();
            show(label, "completes");
        } catch (Throwable thrown) {
            show(label, "throws", thrown);
        }
    }

    private static String causes(Throwable thrown) {
        String name = thrown.getClass().getName();
        return thrown.getCause() == null ? name : name.concat(" from ").concat(causes(thrown.getCause()));
    }

    /** Folds a value into a checksum, so that one line stands for many results. */
    public static long mix(long checksum, long value) {
        return Long.rotateLeft(checksum, 7) * 0x9E3779B97F4A7C15L + value;
    }
}
