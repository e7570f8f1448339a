/** Another release, with another layout and another result. */
public class Part {
    int age = 9;
    int weight = 7;

    static int scale(int i) { return i * 5; }

    static String word() { return "plain"; }
}
