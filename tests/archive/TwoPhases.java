import java.util.stream.IntStream;

/** A Server that has a hot method before it is ready, and another and much more work afterwards. */
public class TwoPhases {
    static long sink;

    static int early(int i) { return i * 31 % 7; }

    static int late(int i) { return i * 17 % 5; }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 100_000; i++) sink += early(i);
        System.out.println("ready");
        System.in.read();
        for (int i = 0; i < 100_000; i++) sink += late(i);
        IntStream.range(0, 20_000).forEach(i -> sink += "%d".formatted(i).length());
        Server.report();
    }
}
