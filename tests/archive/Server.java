import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.IntStream;

/** Waits for a line, and then uses more of its archive. Given a cache, it holds its dumpers back meanwhile. */
public class Server {
    static FileChannel writers;

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            writers = FileChannel.open(Path.of(args[0], "writers"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            writers.lock(16, 2, false); // The turns: see cds/claim.cc.
        }
        System.out.println("ready");
        System.in.read();
        System.gc();
        report();
    }

    static void report() {
        System.out.printf("%s, %d children%n", IntStream.range(0, 3).boxed().toList(), ProcessHandle.current().children().count());
    }
}
