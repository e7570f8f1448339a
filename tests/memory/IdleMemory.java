// Options: -Xms8m -Xmx512m -XX:+IgnoreUnrecognizedVMOptions -XX:GCIdleMillis=20 -XX:G1PeriodicGCInterval=200
// Override: -XX:GCStressInterval=200000
import java.io.RandomAccessFile;
import java.util.Arrays;

/** A program that drops its data and falls quiet gives the memory back. Each VM is told so in its own flag. */
public class IdleMemory {
    static byte[][] data = new byte[2000][];

    static long residentMegabytes(RandomAccessFile statm) throws Exception {
        statm.seek(0);
        return Long.parseLong(statm.readLine().split(" ")[1]) * 4096 >> 20;
    }

    public static void main(String[] args) throws Exception {
        try (RandomAccessFile statm = new RandomAccessFile("/proc/self/statm", "r")) {
            for (int i = 0; i < data.length; i++) Arrays.fill(data[i] = new byte[80_000], (byte) i);
            System.gc();
            long full = residentMegabytes(statm);
            byte[] kept = data[1234];
            data = null;
            while (residentMegabytes(statm) > full - 120) Thread.sleep(20);
            System.out.println("given back, and kept " + kept[79_999]);
        }
    }
}
