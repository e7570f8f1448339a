import com.github.luben.zstd.Zstd;
import java.util.*;
import java.util.concurrent.*;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

public class Main {
    static String roundTrips(int seed) throws Exception {
        Random random = new Random(seed);
        LZ4Factory lz4 = LZ4Factory.nativeInstance();
        int intact = 0;
        for (int round = 0; round < 200; round++) {
            byte[] text = new byte[1 + random.nextInt(round % 20 == 0 ? 2_000_000 : 60_000)];
            for (int i = 0; i < text.length; i++) text[i] = (byte) (i % 61 == 0 ? random.nextInt() : i / 7);
            byte[] copy = lz4.fastDecompressor().decompress(lz4.fastCompressor().compress(text), text.length);
            copy = Zstd.decompress(Zstd.compress(copy, 1), text.length);
            if (Arrays.equals(text, Snappy.uncompress(Snappy.compress(copy)))) intact++;
        }
        return "thread " + seed + ": " + intact + " intact";
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
            for (Future<String> result : List.of(1, 2, 3, 4).stream().map(seed -> pool.submit(() -> roundTrips(seed))).toList()) {
                System.out.println(result.get());
            }
        }
    }
}
