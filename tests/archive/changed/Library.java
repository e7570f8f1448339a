/** A later, incompatible version. */
public class Library {
    public static class Base {}

    public static class Derived {}

    public abstract static class Action {}

    public static String greeting() {
        return "changed";
    }
}
