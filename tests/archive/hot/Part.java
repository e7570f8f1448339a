public class Part {
    int weight = 2;

    static int scale(int i) { return i * 2; }

    static String word() { return "plain"; }
}
