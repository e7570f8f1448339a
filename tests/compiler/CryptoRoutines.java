// Override: -XX:GCStressInterval=9999
import static harness.Show.mix;
import static harness.Show.show;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Digests, ciphers and checksums, on published vectors and on random texts in pieces. The interpreter runs the library's own code. */
public class CryptoRoutines {
    static final Random random = new Random(7);

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    static Cipher cipher(String transformation, int mode, byte[] key, byte[] nonce) throws Exception {
        AlgorithmParameterSpec parameters = transformation.contains("ECB") ? null
            : transformation.contains("GCM") ? new GCMParameterSpec(128, nonce)
            : transformation.equals("ChaCha20") ? new ChaCha20ParameterSpec(nonce, key[0] - 2) : new IvParameterSpec(nonce);
        Cipher cipher = Cipher.getInstance(transformation);
        cipher.init(mode, new SecretKeySpec(key, transformation.split("[/-]")[0]), parameters);
        return cipher;
    }

    static void expectEnd(String name, byte[] actual, String end) {
        if (!HexFormat.of().formatHex(actual).endsWith(end)) throw new AssertionError(name + " gives " + HexFormat.of().formatHex(actual));
    }

    /** Of RFC 1321, FIPS 180 and 202, SP 800-38A, the GCM specification, and RFC 8439. */
    static void publishedVectors() throws Exception {
        for (String[] digest : new String[][] {{"MD5", "900150983cd24fb0d6963f7d28e17f72"}, {"SHA-1", "a9993e364706816aba3e25717850c26c9cd0d89d"},
                {"SHA-256", "b00361a396177a9cb410ff61f20015ad"}, {"SHA-512", "454d4423643ce80e2a9ac94fa54ca49f"},
                {"SHA3-256", "855f086e3e9d525b46bfe24511431532"}}) {
            expectEnd(digest[0], MessageDigest.getInstance(digest[0]).digest("abc".getBytes()), digest[1]);
        }
        byte[] text = hex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51");
        for (String[] mode : new String[][] {{"ECB", "", "f5d3d58503b9699de785895a96fdbaaf"},
                {"CBC", "000102030405060708090a0b0c0d0e0f", "5086cb9b507219ee95db113a917678b2"},
                {"CTR", "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff", "9806f66b7970fdff8617187bb9fffdff"}}) {
            Cipher aes = cipher("AES/" + mode[0] + "/NoPadding", Cipher.ENCRYPT_MODE, hex("2b7e151628aed2a6abf7158809cf4f3c"), hex(mode[1]));
            expectEnd(mode[0], aes.doFinal(text), mode[2]);
        }
        expectEnd("GCM", cipher("AES/GCM/NoPadding", Cipher.ENCRYPT_MODE, new byte[16], new byte[12]).doFinal(new byte[16]),
            "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf");
        Cipher chaCha = cipher("ChaCha20-Poly1305", Cipher.ENCRYPT_MODE, hex("808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f"),
            hex("070000004041424344454647"));
        chaCha.updateAAD(hex("50515253c0c1c2c3c4c5c6c7"));
        expectEnd("ChaCha20-Poly1305", chaCha.doFinal(
            "Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, sunscreen would be it.".getBytes()),
            "1ae10b594f09e26a7e902ecbd0600691");
    }

    /** Encrypts in two pieces, and decrypts in place. */
    static long roundTrip(String transformation, int keySize, int nonceSize, int size) throws Exception {
        byte[] key = bytes(keySize), nonce = bytes(nonceSize), text = bytes(size), secret = new byte[size + 35];
        // These counters overflow soon.
        if (size % 4 == 0) key[0] = 0;
        if (size % 4 == 0 && nonceSize == 16) Arrays.fill(nonce, size % 8, 15, (byte) -1);
        int first = random.nextInt(size + 1);
        Cipher encrypter = cipher(transformation, Cipher.ENCRYPT_MODE, key, nonce);
        int length = encrypter.update(text, 0, first, secret, 3);
        length += encrypter.doFinal(text, first, size - first, secret, 3 + length);
        long checksum = Arrays.hashCode(secret);
        cipher(transformation, Cipher.DECRYPT_MODE, key, nonce).doFinal(secret, 3, length, secret, 3);
        return mix(checksum, Arrays.mismatch(text, 0, size, secret, 3, 3 + size));
    }

    static void ciphers(String transformation, int keySize, int keyStep, int nonceSize) throws Exception {
        long checksum = 0;
        for (int i = 0; i < 30; i++) checksum = mix(checksum, roundTrip(transformation, keySize + i % 3 * keyStep, nonceSize, 2 * i * i + i));
        show(transformation, checksum);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 4; i++) publishedVectors();
        for (String name : List.of("MD5", "SHA-384", "SHA-512", "SHA3-224", "SHA3-512", "SHA-256", "MD2")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            long checksum = 0;
            for (int size = 0; size < 600; size += 16) {
                digest.update(bytes(size % 5));
                digest.update(bytes(size + 3), size % 3, size);
                checksum = mix(checksum, Arrays.hashCode(digest.digest()));
            }
            show(name, checksum);
        }
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding")) ciphers("AES/" + mode, 16, 8, 16);
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding")) ciphers("DES/" + mode, 8, 0, 8);
        for (String name : List.of("ChaCha20", "ChaCha20-Poly1305")) ciphers(name, 32, 0, 12);

        // Bytes of all ones make Adler-32's sums the greatest.
        byte[] data = bytes(40_000);
        Arrays.fill(data, 500, data.length, (byte) -1);
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        for (Checksum sum : List.of(new Adler32(), new CRC32(), new CRC32C())) {
            long checksum = 0;
            for (int size = 0; size < data.length - 3; size += 1 + size / 4) {
                sum.update(size);
                sum.update(data, size % 3, size);
                sum.update(direct.limit(size + 3).position(size % 4));
                checksum = mix(checksum, sum.getValue());
            }
            show(sum.getClass().getSimpleName(), checksum);
        }
    }
}
