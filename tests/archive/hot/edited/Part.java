/** Differs in one instruction, so that only its bytes tell it apart. */
public class Part {
    int weight = 2;

    static int scale(int i) { return i * 3; }

    static String word() { return "plain"; }
}
