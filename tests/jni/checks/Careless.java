import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;

/** Usage: Careless LIBRARY DEED... Has native code do each deed, most of which are mistakes. */
public class Careless {
    int number;

    static native void commit(String deed, Careless object, int[] numbers);

    String describe(double size, Object thing) {
        return size + " " + thing;
    }

    /** The JDK's own native code is correct. */
    static void useLibrary() throws Exception {
        Deflater deflater = new Deflater();
        deflater.setInput(Files.readAllBytes(Path.of("/proc/self/status")));
        deflater.finish();
        deflater.deflate(new byte[4096]);
        NetworkInterface.getByName("lo");
        new ProcessBuilder("true").start().waitFor();
    }

    static void collectForEver() {
        while (true) System.gc();
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        for (int i = 1; i < args.length; i++) {
            if (args[i].equals("library")) useLibrary();
            if (args[i].equals("poll")) Thread.ofPlatform().daemon().start(Careless::collectForEver);
            int[] numbers = {1, 2, 3};
            // Enough calls for a method to get a faster entry.
            for (int n = args[i].equals("correct") ? 3000 : 1; n > 0; n--) commit(args[i], new Careless(), numbers);
            System.out.println(args[i] + " " + numbers[0]);
        }
    }
}
