// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.function.IntToLongFunction;

/** Strings of both widths, UTF-8 and Base64, which compiled code deals with in line or leaves to the runtime. */
public class TextRoutines {
    static final Random random = new Random(7);
    // The least and the greatest of each length in UTF-8, and those next to the surrogates.
    static final int[] POINTS = {0, 0x7f, 0x80, 0xff, 0x100, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff};
    static final int[] ODD_BYTES = {0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5, 0xf8, 0xff};

    static void sizes(String name, int last, int rounds, IntToLongFunction trial) {
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            for (int size = 0; size <= last; size++) checksum = mix(checksum, trial.applyAsLong(size));
        }
        show(name, checksum);
    }

    static String text(int size, String letters) {
        char[] chars = new char[size];
        for (int i = 0; i < size; i++) chars[i] = letters.charAt(random.nextInt(letters.length()));
        return new String(chars);
    }

    static String unicode(int size) {
        StringBuilder text = new StringBuilder("€");
        int rarity = 1 + random.nextInt(20);
        for (int i = 0; i < size; i++) text.appendCodePoint(random.nextInt(rarity) == 0 ? POINTS[random.nextInt(POINTS.length)] : 'a' + i % 26);
        return text.toString();
    }

    static long inConstants(int c) {
        return Arrays.hashCode(new int[] {"\0".indexOf(c), "\1\0a\u0081".indexOf(c), "#,[]{}&*".indexOf(c), "abcdefgh\u00ff".indexOf(c),
            "0123456789abcde0".indexOf(c), "0123456789abcdefg".indexOf(c), "".indexOf(c), "abcabc".indexOf(c, 1), "abcabc".indexOf(c, 0, 2)});
    }

    static long decoded(Base64.Decoder decoder, byte[] text) {
        byte[] bytes = new byte[text.length];
        try {
            return mix(decoder.decode(text, bytes), Arrays.hashCode(bytes));
        } catch (IllegalArgumentException e) {
            return e.getMessage().hashCode();
        }
    }

    public static void main(String[] args) {
        sizes("compare", 40, 40, size -> {
            String common = text(size, size % 3 == 0 ? "a\u0161" : "a\0é");
            String a = common.concat(text(random.nextInt(4), "\0aé\u0161\uffff")), b = common.concat(text(random.nextInt(4), "\0aé\u0161"));
            return mix(mix(a.compareTo(b), b.compareTo(common)), Arrays.equals(a.getBytes(ISO_8859_1), b.getBytes(ISO_8859_1)) ? 1 : 0);
        });
        sizes("equal chars", 40, 20, size -> {
            char[] chars = text(size, "a\u0161").toCharArray(), others = Arrays.copyOf(chars, size + random.nextInt(9) / 8);
            int place = random.nextInt(size + 2);
            if (place < size) others[place] ^= 0x100;
            return Arrays.equals(chars, others) ? 1 : 0;
        });
        sizes("no arrays", 3, 9, size -> Arrays.equals(size % 2 == 0 ? null : new byte[0], size < 2 ? null : new byte[0]) ? 1 : 0);
        sizes("constants", 300, 3, size -> inConstants(size - 2));
        // The two bytes of these characters also occur across the boundaries between them.
        sizes("search", 90, 8, size -> {
            String text = text(size, "a\u6100\u6161"), word = text(1 + size % 5, "a\u6100\u6161");
            int from = random.nextInt(-1, 5);
            return Arrays.hashCode(new int[] {text.indexOf(word), text.indexOf(word, from), text.indexOf("aaa"), text.indexOf("aa", from),
                text.indexOf(text.substring(size / 2), from), new StringBuilder(text).indexOf(word, from), text.indexOf(0, from)});
        });
        sizes("chars", 40, 4, size -> {
            String text = text(size, "a\u0161\uffff");
            char[] chars = new char[size + 3];
            text.getChars(size / 7, size, chars, 2);
            return mix(Arrays.hashCode(chars), new String(chars, 1, size + 1).hashCode());
        });
        sizes("UTF-8", 60, 10, size -> {
            String text = unicode(size);
            byte[] bytes = text.getBytes(UTF_8);
            return mix(Arrays.hashCode(bytes), new String(bytes, UTF_8).equals(text) ? 1 : 0);
        });
        sizes("lone surrogates", 40, 4, size -> {
            StringBuilder text = new StringBuilder(unicode(size));
            return Arrays.hashCode(text.insert(random.nextInt(text.length() + 1), text(size % 3, "\ud800\udbff\udc00\udfff")).toString().getBytes(UTF_8));
        });
        sizes("malformed", ODD_BYTES.length * ODD_BYTES.length - 1, 4, pair -> {
            byte[] bytes = {(byte) 0xc4, (byte) 0x80, (byte) ODD_BYTES[pair / ODD_BYTES.length], (byte) ODD_BYTES[pair % ODD_BYTES.length], -128, -65};
            long checksum = 0;
            for (int end = 3; end <= bytes.length; end++) checksum = mix(checksum, new String(bytes, 0, end, UTF_8).hashCode());
            return checksum;
        });
        sizes("Base64", 130, 3, size -> {
            byte[] bytes = new byte[size];
            random.nextBytes(bytes);
            byte[] plain = Base64.getEncoder().encode(bytes), url = Base64.getUrlEncoder().encode(bytes), mime = Base64.getMimeEncoder().encode(bytes);
            return Arrays.hashCode(new long[] {Arrays.hashCode(plain), Arrays.hashCode(url), Arrays.hashCode(mime), decoded(Base64.getDecoder(), plain),
                decoded(Base64.getUrlDecoder(), url), decoded(Base64.getMimeDecoder(), mime)});
        });
        sizes("foreign characters", 255, 2, c -> {
            byte[] text = text(72, "AZaz09").getBytes(ISO_8859_1);
            text[random.nextInt(text.length)] = (byte) c;
            return mix(decoded(Base64.getDecoder(), text), decoded(Base64.getUrlDecoder(), text));
        });
    }
}
