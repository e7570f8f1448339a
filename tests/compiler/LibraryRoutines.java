// Override: -XX:GCStressInterval=4999
import static harness.Show.mix;
import static harness.Show.show;
import static java.nio.charset.StandardCharsets.*;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The library's loops that compiled code leaves to the runtime, at every small size, and at one that it declines. */
public class LibraryRoutines {
    interface Trial {
        long run(int size) throws Exception;
    }

    static final int HUGE = 1_100_000;
    static final Random random = new Random(7);

    static void sizes(String name, int last, boolean huge, Trial trial) throws Exception {
        long checksum = 0;
        for (int round = 0; round < 4; round++) {
            for (int size = 0; size <= last; size++) checksum = mix(checksum, trial.run(size));
            if (huge && round == 2) checksum = mix(checksum, trial.run(HUGE));
        }
        show(name, checksum);
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Of few letters, with `odd` somewhere or nowhere. */
    static String text(int size, char odd) {
        char[] chars = new char[size];
        for (int i = 0; i < size; i++) chars[i] = (char) ('a' + (i < 999 ? random.nextInt(2) : 0));
        int place = random.nextInt(size + 2);
        if (place < size) chars[place] = odd;
        return new String(chars);
    }

    static BigInteger number(int ints) {
        return random.nextInt(4) == 0 ? BigInteger.ONE.shiftLeft(32 * ints).subtract(BigInteger.ONE) : new BigInteger(32 * ints, random);
    }

    static long crypt(String transformation, int size) throws Exception {
        Cipher cipher = Cipher.getInstance(transformation);
        var key = new SecretKeySpec(bytes(16 + 8 * (size % 3)), "AES");
        var parameters = transformation.contains("GCM") ? new GCMParameterSpec(128, bytes(12)) : new IvParameterSpec(bytes(16));
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        byte[] secret = cipher.doFinal(bytes(7 * size));
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        return mix(Arrays.hashCode(secret), Arrays.hashCode(cipher.doFinal(secret)));
    }

    public static void main(String[] args) throws Exception {
        sizes("compare", 140, true, size -> {
            String a = text(size, 'é');
            int place = random.nextInt(size + 1);
            String b = a.substring(0, place).concat(place < size && size % 3 > 0 ? "ü".concat(a.substring(place + 1)) : "");
            return mix(a.compareTo(b), b.compareTo(a)) + (a.equals(b) ? 1 : 0) + (a.equals(new String(a.toCharArray())) ? 2 : 0);
        });
        sizes("mismatch", 140, true, size -> {
            byte[] a = bytes(size), b = a.clone();
            if (size % 5 > 0) b[random.nextInt(size)]++;
            ByteBuffer x = ByteBuffer.wrap(a), y = ByteBuffer.allocateDirect(size).put(b).flip();
            int[] ints = new int[size / 4], others = new int[size / 4];
            x.asIntBuffer().get(ints);
            y.asIntBuffer().get(others);
            return mix(mix(Arrays.mismatch(a, b), x.mismatch(y)), Arrays.mismatch(ints, others));
        });
        sizes("hash", 140, true, size -> {
            short[] shorts = new short[size / 2];
            int[] ints = new int[size / 4];
            ByteBuffer.wrap(bytes(size)).asShortBuffer().get(shorts);
            ByteBuffer.wrap(bytes(size)).asIntBuffer().get(ints);
            return Arrays.hashCode(new int[] {text(size, 'é').hashCode(), text(size, '\ufffe').hashCode(), Arrays.hashCode(bytes(size)),
                Arrays.hashCode(shorts), Arrays.hashCode(ints), Arrays.hashCode(text(size, '\ufffe').toCharArray())});
        });
        sizes("search", 140, true, size -> {
            String narrow = text(size, 'é'), wide = text(size, '\ufffe').concat("€");
            int from = random.nextInt(-1, 9);
            return Arrays.hashCode(new int[] {narrow.indexOf('é', from), wide.indexOf('\ufffe', from), wide.indexOf(0x1fffe), narrow.indexOf("aéb", from),
                narrow.indexOf(text(1 + size % 7, 'a'), from), narrow.indexOf(narrow.substring(size / 2, Math.min(size, size / 2 + 70)), from)});
        });
        sizes("coding", 140, true, size -> {
            long checksum = 0;
            for (char odd : size == HUGE ? new char[] {'é'} : new char[] {'\u007f', '\u0080', '\u00ff', '\u0100'}) {
                String text = text(size, odd);
                for (var charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
                    checksum = mix(checksum, new String(text.getBytes(charset), charset).hashCode());
                    checksum = mix(checksum, charset.encode(CharBuffer.wrap(text.toCharArray())).hashCode());
                }
                checksum = mix(checksum, "€".concat(text).substring(1).hashCode());
            }
            return checksum;
        });
        sizes("copy", 140, true, size -> {
            byte[] bytes = bytes(size);
            long[] longs = random.longs(size % 999).toArray();
            int from = random.nextInt(4), to = random.nextInt(4);
            try {
                System.arraycopy(bytes, from, bytes, to, size - 2);
                System.arraycopy(longs, to - size % 2, longs, from, longs.length - 3);
            } catch (ArrayIndexOutOfBoundsException e) {
                size = e.getMessage().hashCode();
            }
            return mix(Arrays.hashCode(bytes), Arrays.hashCode(longs)) + size;
        });
        sizes("products", 90, false, size -> {
            BigInteger x = number(size);
            return mix(x.multiply(number(size % 10 == 0 ? 500 + 7 * size : random.nextInt(90))).hashCode(), x.multiply(x).hashCode());
        });
        sizes("powers", 34, false, size -> number(size + 1).modPow(number(1), number(size).setBit(0).setBit(random.nextInt(1, 40))).hashCode());
        for (Checksum sum : List.of(new CRC32(), new CRC32C())) {
            sizes(sum.getClass().getSimpleName(), 300, true, size -> {
                sum.update(bytes(size + 3), size % 4, size);
                return sum.getValue();
            });
        }
        for (String name : List.of("SHA-1", "SHA-224", "SHA-256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            sizes(name, 140, false, size -> {
                digest.update(bytes(3 * size + 3), size % 4, 3 * size);
                return Arrays.hashCode(digest.digest());
            });
        }
        for (String name : List.of("AES/CBC/PKCS5Padding", "AES/GCM/NoPadding")) sizes(name, 40, false, size -> crypt(name, size));
    }
}
