/**
 * Work for the old generation: entries of a table of about 380 MB are replaced at random, so each lives long enough
 * to be promoted, and every old region decays alike. Run with -Xmx1g.
 */
public class Churn {
    record Entry(byte[] payload, Entry older, long serial) {}

    static byte[] scratch;

    public static void main(String[] args) {
        int turnovers = args.length > 0 ? Integer.parseInt(args[0]) : 8;
        Entry[] table = new Entry[2_000_000];
        long random = 1, sum = 0;
        for (int serial = 0; serial < table.length * turnovers; serial++) {
            random = random * 6364136223846793005L + 1;
            int index = serial < table.length ? serial : (int) ((random >>> 33) % table.length);
            if (table[index] != null) sum += table[index].serial();
            table[index] = new Entry(new byte[100 + (int) (random >>> 58)], new Entry(null, null, serial), serial);
            for (int i = 0; i < 3; i++) scratch = new byte[100];
        }
        System.out.println("result " + sum);
    }
}
