/** What Application is compiled against. */
public class Library {
    public static class Base {}

    public static class Derived extends Base {}

    public interface Action {
        String run(String text);
    }

    public static String greeting() {
        return "first";
    }
}
