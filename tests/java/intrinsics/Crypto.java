// tags: sanitize
import static support.Tally.repeat;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import support.Tally;

/** Checksums, digests and AES, on data of any length that comes in pieces. */
public class Crypto {
    static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static void checksum(Checksum checksum) {
        repeat(checksum.getClass().getSimpleName(), 3000, (random, tally) -> {
            byte[] data = bytes(random, random.nextInt(400));
            int cut = random.nextInt(data.length + 2);
            checksum.update(data, cut, data.length - cut);
            checksum.update(cut);
            checksum.update(ByteBuffer.wrap(data, 0, cut));
            tally.add(checksum.getValue());
        });
    }

    static void digest(String algorithm) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        repeat(algorithm, 700, (random, tally) -> {
            byte[] data = bytes(random, random.nextInt(600));
            int cut = random.nextInt(data.length + 1);
            digest.update(data, 0, cut);
            digest.update(data, cut, data.length - cut);
            tally.add(digest.digest());
        });
    }

    /** In two pieces, and for the most part within one array, shifted or not. */
    static byte[] crypt(Cipher cipher, byte[] data, Random random) throws GeneralSecurityException {
        int cut = random.nextInt(data.length + 1), from = random.nextInt(2) * 5, to = random.nextInt(2) * 5;
        byte[] in = new byte[data.length + 64], out = random.nextBoolean() ? new byte[in.length] : in;
        System.arraycopy(data, 0, in, from, data.length);
        if (in == out) {
            return Arrays.copyOfRange(out, to, to + cipher.doFinal(in, from, data.length, out, to));
        }
        int done = cipher.update(in, from, cut, out, to);
        done += cipher.doFinal(in, from + cut, data.length - cut, out, to + done);
        return Arrays.copyOfRange(out, to, to + done);
    }

    static void roundTrip(Cipher cipher, Random random, Tally tally) throws GeneralSecurityException {
        String name = cipher.getAlgorithm();
        boolean isAes = name.startsWith("AES");
        SecretKeySpec key = new SecretKeySpec(bytes(random, isAes ? 16 + 8 * random.nextInt(3) : 8), name.substring(0, 3));
        byte[] iv = bytes(random, cipher.getBlockSize()), data = bytes(random, random.nextInt(500));
        Arrays.fill(iv, random.nextInt(iv.length), iv.length - 1, (byte) -1); // So that the counter carries.
        AlgorithmParameterSpec parameters = name.contains("ECB") ? null
                : name.contains("GCM") ? new GCMParameterSpec(128, iv, 0, random.nextBoolean() ? 12 : 16)
                                       : new IvParameterSpec(iv);
        for (int direction : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            cipher.init(direction, key, parameters);
            if (name.contains("GCM")) {
                cipher.updateAAD(iv, 0, iv[0] & 15);
            }
            data = crypt(cipher, data, random);
            tally.add(data);
        }
    }

    public static void main(String[] args) throws GeneralSecurityException {
        checksum(new CRC32());
        checksum(new CRC32C());
        checksum(new Adler32());
        for (String algorithm : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA-512/256".split(" ")) {
            digest(algorithm);
        }
        for (String name : "AES/ECB/PKCS5Padding AES/CBC/PKCS5Padding AES/CTR/NoPadding AES/GCM/NoPadding".split(" ")) {
            Cipher cipher = Cipher.getInstance(name);
            repeat(name, 500, (random, tally) -> roundTrip(cipher, random, tally));
        }
        Cipher des = Cipher.getInstance("DES/CTR/NoPadding");
        repeat("a mode on another cipher", 50, (random, tally) -> roundTrip(des, random, tally));
    }
}
