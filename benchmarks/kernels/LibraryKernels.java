import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToLongFunction;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The methods of the class library that a JVM is expected to replace with code of its own. */
final class LibraryKernels {
  private static final int N = 2048;
  // What is stored here has escaped, and must be allocated.
  private static Object sink;

  private static Work each(int count, IntToLongFunction step) {
    return () -> {
      long sum = 0;
      for (int i = 0; i < count; i++) sum += step.applyAsLong(i);
      return sum;
    };
  }

  private static String[] words(String prefix, String suffix) {
    return Arrays.stream(Inputs.words(1, N + 1)).map(word -> prefix + word + suffix).toArray(String[]::new);
  }

  static Work shortCompare() {
    String[] words = words("get", "");
    return each(N, i -> words[i].compareTo(words[i + 1]));
  }

  static Work wideCompare() {
    String[] wide = words("org.example.", "\u20ac");
    String[] narrow = words("org.example.", "");
    return each(N, i -> wide[i].compareTo(wide[i + 1]) + wide[i].compareTo(narrow[i + 1]) + narrow[i].compareTo(wide[i]));
  }

  static Work shortHash() {
    byte[][] keys = Arrays.stream(words("key", "")).map(String::getBytes).toArray(byte[][]::new);
    return each(N, i -> Arrays.hashCode(keys[i]) + (Arrays.equals(keys[i], keys[i + 1]) ? 1 : 0));
  }

  static Work equalChars() {
    char[][] keys = Arrays.stream(words("key", "")).map(String::toCharArray).toArray(char[][]::new);
    return each(N, i -> Arrays.hashCode(keys[i]) + (Arrays.equals(keys[i], keys[i + 1]) ? 1 : 0));
  }

  static Work shortSearch() {
    String[] paths = words("/usr/", ".txt");
    return each(N, i -> paths[i].indexOf('.') + paths[i].indexOf("ka"));
  }

  static Work longSearch() {
    String text = Inputs.sentence(1, 1000);
    return each(4, i -> text.indexOf('!', i) + text.indexOf("bazaar", i));
  }

  static Work wideSearch() {
    String text = Inputs.sentence(1, 1000) + '\u20ac';
    return each(4, i -> text.indexOf('!', i) + text.indexOf("bazaar", i) + text.indexOf("a\u20ac", i));
  }

  static Work longCompare() {
    String text = Inputs.sentence(1, 1000);
    String[] texts = {text + 0, text + 1, text + 2};
    return each(2, i -> texts[i].compareTo(texts[i + 1]) + (texts[i].equals(texts[i + 1]) ? 1 : 0));
  }

  static Work longHash() {
    byte[] bytes = Inputs.bytes(4000);
    char[] chars = Inputs.sentence(1, 400).toCharArray();
    int[] ints = Inputs.ints(1000, 1000);
    return () -> Arrays.hashCode(bytes) + Arrays.hashCode(chars) + Arrays.hashCode(ints);
  }

  static Work wideChars() {
    String[] words = words("\u20ac ", "");
    char[] buffer = new char[64];
    return each(N, i -> {
      words[i].getChars(0, words[i].length(), buffer, 0);
      sink = new String(buffer, 0, words[i].length());
      return buffer[3];
    });
  }

  static Work longCoding() {
    String text = Inputs.sentence(1, 500);
    char[] buffer = new char[text.length()];
    return () -> {
      text.getChars(0, buffer.length, buffer, 0);
      return new String(new String(buffer).getBytes(UTF_8), UTF_8).getBytes(ISO_8859_1).length;
    };
  }

  static Work utf8OfCyrillic() {
    var letters = new StringBuilder();
    Inputs.sentence(1, 500).chars().forEach(c -> letters.append((char) (c == ' ' ? c : c - 'a' + 0x430)));
    String text = letters.toString();
    return () -> new String(text.getBytes(UTF_8), UTF_8).length();
  }

  /** As readers and writers do. */
  static Work charsetCoders() {
    var chars = CharBuffer.wrap(Inputs.sentence(1, 500).toCharArray());
    var bytes = ByteBuffer.allocate(chars.length());
    var encoder = UTF_8.newEncoder();
    var decoder = UTF_8.newDecoder();
    return each(8, i -> {
      encoder.reset().encode(chars.clear().limit(10 << i), bytes.clear(), true);
      decoder.reset().decode(bytes.flip(), chars.clear(), true);
      return chars.position();
    });
  }

  static Work shortBase64() {
    byte[] data = Inputs.bytes(40);
    return each(100, i -> Base64.getUrlDecoder().decode(Base64.getUrlEncoder().encode(data))[9]);
  }

  static Work mimeBase64() {
    byte[] data = Inputs.bytes(3000);
    return () -> Base64.getMimeDecoder().decode(Base64.getMimeEncoder().encode(data))[99];
  }

  /** Of a page and of some short records, both in the heap and outside it. */
  private static Work checksum(Checksum checksum) {
    byte[] data = Inputs.bytes(8192);
    var direct = ByteBuffer.allocateDirect(data.length).put(data);
    return each(20, i -> {
      int length = i == 0 ? data.length : 13 * i;
      checksum.reset();
      checksum.update(data, 0, length);
      checksum.update(direct.clear().limit(length));
      return checksum.getValue();
    });
  }

  static Work crc32() {
    return checksum(new CRC32());
  }

  static Work crc32c() {
    return checksum(new CRC32C());
  }

  static Work adler32OfRecords() {
    return checksum(new Adler32());
  }

  private static Work digest(String algorithm) throws Exception {
    byte[] data = Inputs.bytes(8192);
    var digest = MessageDigest.getInstance(algorithm);
    return () -> Arrays.hashCode(digest.digest(data));
  }

  static Work md5() throws Exception {
    return digest("MD5");
  }

  static Work sha1() throws Exception {
    return digest("SHA-1");
  }

  static Work sha256() throws Exception {
    return digest("SHA-256");
  }

  static Work sha3() throws Exception {
    return digest("SHA3-256");
  }

  private static Work roundTrip(String transformation, AlgorithmParameterSpec parameters) throws Exception {
    var key = new SecretKeySpec(Inputs.bytes(16), "AES");
    var encrypter = Cipher.getInstance(transformation);
    var decrypter = Cipher.getInstance(transformation);
    encrypter.init(Cipher.ENCRYPT_MODE, key, parameters);
    decrypter.init(Cipher.DECRYPT_MODE, key, parameters);
    byte[] plain = Inputs.bytes(4096);
    byte[] secret = new byte[plain.length];
    return () -> {
      encrypter.doFinal(plain, 0, plain.length, secret);
      decrypter.doFinal(secret, 0, secret.length, plain);
      return Work.mix(secret[4000], plain[4000]);
    };
  }

  static Work aesCtr() throws Exception {
    return roundTrip("AES/CTR/NoPadding", new IvParameterSpec(Inputs.bytes(16)));
  }

  static Work aesCbc() throws Exception {
    return roundTrip("AES/CBC/NoPadding", new IvParameterSpec(Inputs.bytes(16)));
  }

  static Work aesEcb() throws Exception {
    return roundTrip("AES/ECB/NoPadding", null);
  }

  /** Seals records as TLS does. No nonce may follow itself. */
  private static Work seal(String transformation, String algorithm, int size, boolean isDirect) throws Exception {
    var key = new SecretKeySpec(Inputs.bytes(32), algorithm);
    var cipher = Cipher.getInstance(transformation);
    var plain = isDirect ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    var sealed = isDirect ? ByteBuffer.allocateDirect(size + 16) : ByteBuffer.allocate(size + 16);
    byte[] nonce = new byte[12];
    return () -> {
      for (nonce[0] = 0; nonce[0] < 2; nonce[0]++) {
        cipher.init(Cipher.ENCRYPT_MODE, key, algorithm.equals("AES") ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce));
        cipher.doFinal(plain.clear(), sealed.clear());
      }
      return sealed.getLong(size);
    };
  }

  static Work aesGcmShort() throws Exception {
    return seal("AES/GCM/NoPadding", "AES", 200, false);
  }

  static Work aesGcmDirect() throws Exception {
    return seal("AES/GCM/NoPadding", "AES", 16_000, true);
  }

  static Work chaCha20Poly1305() throws Exception {
    return seal("ChaCha20-Poly1305", "ChaCha20", 4096, false);
  }

  static Work chaCha20() throws Exception {
    var key = new SecretKeySpec(Inputs.bytes(32), "ChaCha20");
    var nonce = new ChaCha20ParameterSpec(Inputs.bytes(12), 1);
    var cipher = Cipher.getInstance("ChaCha20");
    byte[] secret = Inputs.bytes(8192);
    byte[] plain = new byte[secret.length];
    return () -> {
      cipher.init(Cipher.DECRYPT_MODE, key, nonce);
      cipher.doFinal(secret, 0, secret.length, plain);
      return plain[8000];
    };
  }

  static Work sortLongs() {
    long[] values = new Random(1).longs(4000).toArray();
    return () -> {
      long[] copy = values.clone();
      Arrays.sort(copy);
      return copy[1234];
    };
  }

  static Work sortDoubles() {
    double[] values = new Random(1).doubles(4000).toArray();
    return () -> {
      double[] copy = values.clone();
      Arrays.sort(copy);
      return Double.hashCode(copy[1234]);
    };
  }

  static Work sortManyFloats() {
    float[] values = new float[200_000];
    var random = new Random(1);
    for (int i = 0; i < values.length; i++) values[i] = random.nextInt(5000) / 8f;
    return () -> {
      float[] copy = values.clone();
      Arrays.sort(copy);
      return Float.hashCode(copy[1234]);
    };
  }

  static Work sortFewInts() {
    int[] values = Inputs.ints(N, 1000);
    return each(60, i -> {
      int[] copy = Arrays.copyOfRange(values, 30 * i, 31 * i + 2);
      Arrays.sort(copy);
      return copy[1];
    });
  }

  static Work sortNearlySorted() {
    int[] values = Inputs.ints(4000, 1 << 30);
    Arrays.sort(values, 0, 3800);
    return () -> {
      int[] copy = values.clone();
      Arrays.sort(copy);
      return copy[1234];
    };
  }

  private static Work function(double least, double most, DoubleUnaryOperator function) {
    double[] values = new Random(1).doubles(N, least, most).toArray();
    return () -> {
      double sum = 0;
      for (double value : values) sum += function.applyAsDouble(value);
      return Float.hashCode((float) sum);
    };
  }

  static Work exp() {
    return function(-10, 10, Math::exp);
  }

  static Work log() {
    return function(0, 1000, Math::log);
  }

  static Work log10() {
    return function(0, 1000, Math::log10);
  }

  static Work pow() {
    return function(0, 1000, x -> Math.pow(x, 1.7));
  }

  static Work highPower() {
    return function(1, 1.02, x -> Math.pow(x, 360));
  }

  static Work sineOfLarge() {
    return function(0, 1e9, Math::sin);
  }

  static Work tan() {
    return function(-10, 10, Math::tan);
  }

  static Work tanh() {
    return function(-3, 3, Math::tanh);
  }

  static Work cbrt() {
    return function(-1000, 1000, Math::cbrt);
  }

  static Work fractionalRemainder() {
    return function(-1000, 1000, x -> x % 6.283 + (float) x % 0.7f);
  }

  static Work signs() {
    return function(-1000, 1000, x -> Math.signum(x) + Math.copySign(0.25, x));
  }

  static Work round() {
    return function(-1000, 1000, x -> Math.round(x) + Math.round((float) x * 3));
  }

  static Work halfFloats() {
    return function(-1000, 1000, x -> Float.float16ToFloat(Float.floatToFloat16((float) x)));
  }

  static Work floorDivision() {
    long[] values = new Random(1).longs(N + 1).toArray();
    return each(N, i -> Math.floorMod((int) values[i], i + 1) + Math.floorDiv(values[i], 86_400));
  }

  static Work unsigned() {
    long[] values = new Random(1).longs(N + 1).toArray();
    return each(N, i -> Long.compareUnsigned(values[i], values[i + 1]) + Long.divideUnsigned(values[i], i + 1)
        + Integer.remainderUnsigned((int) values[i], i + 1));
  }

  static Work gatherBits() {
    long[] values = new Random(1).longs(N + 1).toArray();
    return each(N, i -> Long.compress(values[i], values[i + 1]) + Integer.expand(i, (int) values[i]));
  }

  static Work reverseBits() {
    long[] values = new Random(1).longs(N).toArray();
    return each(N, i -> Long.reverse(values[i]) + Integer.reverse(i));
  }

  static Work bigShifts() {
    var number = new BigInteger(4096, new Random(1));
    return each(30, i -> number.shiftLeft(i + 1).shiftRight(2 * i + 3).intValue());
  }

  static Work bigProducts() {
    var number = new BigInteger(2048, new Random(1));
    var other = number.add(BigInteger.TEN);
    return () -> number.multiply(other).intValue() + number.multiply(number).intValue();
  }

  static Work modularPower() {
    var random = new Random(1);
    var modulus = new BigInteger(1024, random).setBit(0).setBit(1023);
    var exponent = new BigInteger(256, random);
    var base = new BigInteger(1000, random);
    return () -> base.modPow(exponent, modulus).intValue();
  }
}
