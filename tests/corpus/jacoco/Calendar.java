import java.util.stream.IntStream;

/** The program whose coverage is measured. Some of it never runs. */
public class Calendar {
    interface Rule {
        boolean isLeap(int year);

        default int daysIn(int year) {
            return isLeap(year) ? 366 : 365;
        }
    }

    enum Season { WINTER, SPRING, SUMMER, AUTUMN }

    static boolean isGregorianLeap(int year) {
        if (year < 1582) throw new IllegalArgumentException("too early: " + year);
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    }

    static String describe(Season season) {
        switch (season) {
            case WINTER: return "cold";
            case SUMMER: return "warm";
            default: return "mild";
        }
    }

    static void neverCalled() {
        System.out.println("never");
    }

    public static void main(String[] args) {
        Rule rule = Calendar::isGregorianLeap;
        System.out.println(IntStream.range(1600, 401_600).parallel().map(rule::daysIn).sum());
        System.out.println(describe(Season.WINTER) + " " + describe(Season.SPRING));
    }
}
