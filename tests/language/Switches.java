// Runs: 3
import static harness.Show.show;

/** Table and lookup switches at their bounds, and the switches that javac builds from them. */
public class Switches {
    enum Suit { CLUBS, HEARTS, SPADES }

    sealed interface Shape {}
    record Circle(int radius) implements Shape {}
    record Pair(Shape left, Shape right) implements Shape {}

    static int dense(int key) {
        int sum = 0;
        switch (key) {
            case -2: sum += 1;
            case -1: sum += 2; break;
            case 1: sum += 4;
            default: sum += 8;
            case 2: sum += 16; break;
            case 3: return -1;
        }
        return sum;
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -1000 -> 2;
            case -1 -> 3;
            case 0 -> 4;
            case 3 -> 5;
            case 1000, 1001 -> 6;
            case 1 << 20 -> 7;
            case Integer.MAX_VALUE -> 8;
            default -> 0;
        };
    }

    static int atTheTop(int key) {
        return switch (key) {
            case Integer.MAX_VALUE - 2 -> 1;
            case Integer.MAX_VALUE - 1 -> 2;
            case Integer.MAX_VALUE -> 3;
            default -> 0;
        };
    }

    static int atTheBottom(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case Integer.MIN_VALUE + 1 -> 2;
            case Integer.MIN_VALUE + 2 -> 3;
            default -> 0;
        };
    }

    static int onlyDefault(long key) {
        switch ((int) key) {
            default: return dense((int) (key + (1L << 32)));
        }
    }

    static String describe(Object value) {
        return switch (value) {
            case null -> "null";
            case String text -> switch (text) {
                case "Aa" -> "first";
                case "BB" -> "same hash";
                default -> "other";
            };
            case Suit suit when suit == Suit.HEARTS -> "red";
            case Suit suit -> switch (suit) {
                case CLUBS -> "clubs";
                default -> "black";
            };
            case Pair(Circle(int radius), Shape _) when radius > 1 -> "large pair";
            case Shape shape -> shape.toString();
            case int[] ints -> "ints";
            default -> "object";
        };
    }

    public static void main(String[] args) {
        int[] keys = {Integer.MIN_VALUE, Integer.MIN_VALUE + 2, Integer.MIN_VALUE + 3, -1000, -3, -2, -1, 0, 1, 2, 3, 4,
            1000, 1001, 1002, 1 << 20, Integer.MAX_VALUE - 3, Integer.MAX_VALUE - 2, Integer.MAX_VALUE};
        for (int key : keys) show(key, dense(key), sparse(key), atTheTop(key), atTheBottom(key), onlyDefault(key));
        Object[] values = {null, "Aa", "BB", "C", Suit.CLUBS, Suit.HEARTS, Suit.SPADES, keys, 1.0,
            new Pair(new Circle(2), null), new Pair(new Circle(1), new Circle(0))};
        for (Object value : values) show(describe(value));
    }
}
