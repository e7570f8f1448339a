// Packs text into a tar archive with Commons Compress, and compresses and restores that with bzip2,
// XZ and Snappy, all of which are written in Java.

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

public class Main {
  static Work work() {
    var files = new byte[24][];
    Arrays.setAll(files, i -> Inputs.sentence(i, 200 + 40 * i).getBytes(StandardCharsets.UTF_8));
    var formats = new CompressorStreamFactory();
    return () -> {
      byte[] tar = pack(files);
      long sum = 0;
      for (String format : new String[] {"bzip2", "xz", "snappy-framed"}) {
        var compressed = new ByteArrayOutputStream();
        try (var out = formats.createCompressorOutputStream(format, compressed)) {
          out.write(tar);
        }
        byte[] bytes = compressed.toByteArray();
        try (var in = formats.createCompressorInputStream(format, new ByteArrayInputStream(bytes))) {
          if (!Arrays.equals(in.readAllBytes(), tar)) throw new AssertionError(format + " restored other bytes");
        }
        sum = Work.mix(sum, Arrays.hashCode(bytes));
      }
      return sum;
    };
  }

  private static byte[] pack(byte[][] files) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      for (int i = 0; i < files.length; i++) {
        var entry = new TarArchiveEntry("notes/" + i + ".txt");
        entry.setSize(files[i].length);
        entry.setModTime(0);
        tar.putArchiveEntry(entry);
        tar.write(files[i]);
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }
}
