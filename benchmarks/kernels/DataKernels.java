import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.Adler32;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Loops over numbers and bytes, and the library's routines for them. */
final class DataKernels {
  private static final int N = 4096;

  static Work conditionalLoop() {
    int[] values = Inputs.ints(8000, 1000);
    return () -> {
      int count = 0;
      int largest = 0;
      for (int value : values) {
        if (value > 500) count++;
        if (value > largest) largest = value;
      }
      return Work.mix(count, largest);
    };
  }

  static Work gridStencil() {
    var from = new double[100][100];
    var to = new double[100][100];
    for (int i = 0; i < 100 * 100; i++) from[i / 100][i % 100] = i % 17;
    return () -> {
      for (int y = 1; y < from.length - 1; y++) {
        for (int x = 1; x < from[y].length - 1; x++) {
          to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
        }
      }
      return Arrays.hashCode(to[50]);
    };
  }

  static Work segmentLongLoop() {
    var segment = Arena.ofAuto().allocate(ValueLayout.JAVA_INT, 8000);
    return () -> {
      long count = segment.byteSize() / 4;
      for (long i = 0; i < count; i++) segment.setAtIndex(ValueLayout.JAVA_INT, i, (int) i * 3);
      int sum = 0;
      for (long i = 0; i < count; i++) sum += segment.getAtIndex(ValueLayout.JAVA_INT, i);
      return sum;
    };
  }

  static Work heapByteBuffer() {
    var buffer = ByteBuffer.allocate(15 * 2000);
    return () -> {
      buffer.clear();
      for (int i = 0; i < 2000; i++) buffer.put((byte) i).putShort((short) i).putInt(i * 7).putLong(i * 99L);
      buffer.flip();
      long sum = 0;
      while (buffer.hasRemaining()) sum += buffer.get() + buffer.getShort() + buffer.getInt() + buffer.getLong();
      return sum;
    };
  }

  /** The remainder of whole numbers that are held as doubles, as in JavaScript. */
  static Work doubleRemainder() {
    double[] values = new double[N];
    Arrays.setAll(values, i -> i * 31);
    return () -> {
      double sum = 0;
      for (double value : values) sum += value % 97;
      return (long) sum;
    };
  }

  static Work sineAndCosine() {
    double[] angles = new Random(1).doubles(2000, -10, 10).toArray();
    return () -> {
      double sum = 0;
      for (double angle : angles) sum += Math.sin(angle) * Math.cos(angle * 0.7);
      return Math.round(sum * 1e6);
    };
  }

  static Work bigDecimal() {
    var rate = new BigDecimal("0.0375");
    var months = BigDecimal.valueOf(12);
    return () -> {
      var debt = new BigDecimal("250000.00");
      for (int i = 0; i < 1000; i++) {
        debt = debt.add(debt.multiply(rate).divide(months, 2, RoundingMode.HALF_EVEN)).subtract(BigDecimal.valueOf(81_000, 2));
      }
      return debt.toString().hashCode();
    };
  }

  static Work sortInts() {
    int[] values = Inputs.ints(4000, 1 << 30);
    return () -> {
      int[] copy = values.clone();
      Arrays.sort(copy);
      return copy[1234];
    };
  }

  static Work adler32() {
    byte[] data = Inputs.bytes(64 * 1024);
    return () -> {
      var checksum = new Adler32();
      checksum.update(data);
      return checksum.getValue();
    };
  }

  static Work sha512() throws Exception {
    byte[] data = Inputs.bytes(16 * 1024);
    var digest = MessageDigest.getInstance("SHA-512");
    return () -> Arrays.hashCode(digest.digest(data));
  }

  static Work aesGcm() throws Exception {
    var key = new SecretKeySpec(Inputs.bytes(32), "AES");
    var nonce = new GCMParameterSpec(128, Inputs.bytes(12));
    var cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, key, nonce);
    byte[] sealed = cipher.doFinal(Inputs.bytes(4096));
    return () -> {
      cipher.init(Cipher.DECRYPT_MODE, key, nonce);
      return cipher.doFinal(sealed)[99];
    };
  }

  static Work base64() {
    byte[] data = Inputs.bytes(3000);
    return () -> Base64.getDecoder().decode(Base64.getEncoder().encodeToString(data))[99];
  }
}
