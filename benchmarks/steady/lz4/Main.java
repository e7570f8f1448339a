// Compresses, restores and hashes blocks of direct memory with lz4-java: once with its code that uses
// ByteBuffer's methods, and once with its code that uses Unsafe. Its native library is not loaded.

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;

public class Main {
  private static final int BLOCK = 64 * 1024;

  static Work work() {
    var data = ByteBuffer.allocateDirect(8 * BLOCK);
    // Records of a log: an offset, a time, and a line of text.
    for (int i = 0; data.remaining() > 400; i++) {
      byte[] line = Inputs.sentence(i % 900, 4 + i % 20).getBytes(StandardCharsets.UTF_8);
      data.putLong(i).putLong(1_700_000_000_000L + 17L * i).putInt(line.length).put(line);
    }
    data.clear();
    var safe = LZ4Factory.safeInstance();
    var unsafe = LZ4Factory.unsafeInsecureInstance();
    var packed = ByteBuffer.allocateDirect(safe.fastCompressor().maxCompressedLength(BLOCK));
    var restored = ByteBuffer.allocateDirect(BLOCK);
    return () -> Work.mix(
        thereAndBack(safe, XXHashFactory.safeInstance(), data, packed, restored),
        thereAndBack(unsafe, XXHashFactory.unsafeInstance(), data, packed, restored));
  }

  private static long thereAndBack(LZ4Factory lz4, XXHashFactory hashes, ByteBuffer data, ByteBuffer packed, ByteBuffer restored) {
    long sum = 0;
    for (int start = 0; start < data.capacity(); start += BLOCK) {
      int size = lz4.fastCompressor().compress(data, start, BLOCK, packed, 0, packed.capacity());
      lz4.safeDecompressor().decompress(packed, 0, size, restored, 0, BLOCK);
      if (!restored.equals(data.slice(start, BLOCK))) throw new AssertionError("other bytes were restored");
      sum = Work.mix(sum, hashes.hash32().hash(packed, 0, size, 0) + hashes.hash64().hash(restored, 0, BLOCK, 0));
    }
    return sum;
  }
}
