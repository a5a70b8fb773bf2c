package support;

import java.util.Arrays;
import java.util.Random;

/** Bytes that are the same on every run. */
public final class Data {
    private Data() {}

    /** Bytes that do not compress. */
    public static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    /** Bytes that compress to about half. */
    public static byte[] letters(int size) {
        byte[] bytes = noise(size);
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) ('a' + (bytes[i] & 7));
        }
        return bytes;
    }

    public static String digest(byte[] bytes) {
        return bytes.length + "#" + Arrays.hashCode(bytes);
    }
}
