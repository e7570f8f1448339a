/**
 * Work for the young collector that is the same in every run, so that its instructions can be counted: one
 * thread replaces short lists in an old table. Run with -Xmn4m.
 */
public class Survivors {
    record Link(byte[] payload, Link next) {}

    public static void main(String[] args) {
        Link[] table = new Link[20_000];
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            int index = i * 7919 % table.length;
            for (Link link = table[index]; link != null; link = link.next()) sum += link.payload().length;
            Link list = null;
            for (int j = 0; j < 3; j++) list = new Link(new byte[(i + j) % 32], list);
            table[index] = list;
        }
        System.out.println("result " + sum);
    }
}
