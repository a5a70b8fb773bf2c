// options: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// modes: every
// tags: sanitize
import static support.Tally.repeat;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import jdk.internal.misc.Unsafe;
import support.Tally;

/** Copying, filling, comparing and hashing arrays of every type and length, in and out of bounds. */
public class ArrayLoops {
    static final int CASES = 20_000;
    static final Class<?>[] TYPES = {boolean.class, byte.class, char.class, short.class, int.class, float.class,
        long.class, double.class, Object.class, Number.class, Integer.class, Comparable.class, String.class};

    static int length(Random random) {
        return random.nextInt(random.nextInt(8) == 0 ? 150 : 20);
    }

    static int index(Random random, int length) {
        return random.nextInt(50) == 0 ? random.nextInt() : random.nextInt(length + 3) - 1;
    }

    static Object element(Class<?> type, int n) {
        return switch (type.getSimpleName()) {
            case "boolean" -> n % 2 == 0;
            case "byte" -> (byte) n;
            case "char" -> (char) n;
            case "short" -> (short) n;
            case "long" -> (long) n * n;
            case "String" -> n % 9 == 0 ? null : "s";
            case "Object", "Comparable" -> n % 17 == 0 ? "s" : (Object) n;
            default -> n;
        };
    }

    static Object array(Class<?> type, int length, int seed) {
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, element(type, seed + i * 40_503));
        }
        return array;
    }

    static void add(Tally tally, Object array) {
        for (int i = 0; i < Array.getLength(array); i++) {
            Object value = Array.get(array, i);
            tally.add(value == null ? 0 : value.hashCode());
        }
    }

    static void copy(Random random, Tally tally) {
        Class<?> type = TYPES[random.nextInt(TYPES.length)];
        int length = length(random), kind = random.nextInt(40);
        Object source = kind == 0 ? null : kind == 1 ? "text" : array(type, length, random.nextInt());
        Object target = kind < 12 && kind > 2 ? source
                : array(kind > 28 ? TYPES[8 + random.nextInt(5)] : type, length + random.nextInt(4), 1);
        try {
            System.arraycopy(source, index(random, length / 4), target, index(random, length / 4),
                    index(random, length));
        } finally {
            add(tally, target);
        }
    }

    static void fill(Random random, Tally tally) {
        int length = length(random), from = index(random, length / 3), to = index(random, length);
        long value = random.nextInt(4) == 0 ? 0 : random.nextLong();
        Object array = array(TYPES[random.nextInt(TYPES.length)], length, 1);
        if (array instanceof boolean[] a) {
            Arrays.fill(a, from, to, value < 0);
        } else if (array instanceof byte[] a) {
            Arrays.fill(a, from, to, (byte) value);
        } else if (array instanceof char[] a) {
            Arrays.fill(a, from, to, (char) value);
        } else if (array instanceof short[] a) {
            Arrays.fill(a, (short) value);
        } else if (array instanceof int[] a) {
            Arrays.fill(a, from, to, (int) value);
        } else if (array instanceof float[] a) {
            Arrays.fill(a, value);
        } else if (array instanceof long[] a) {
            Arrays.fill(a, from, to, value);
        } else if (array instanceof double[] a) {
            Arrays.fill(a, -(double) value);
        } else {
            Arrays.fill((Object[]) array, from, to, value == 0 ? null : (Object) (int) value);
        }
        add(tally, array);
    }

    static void compare(Random random, Tally tally) {
        Class<?> type = TYPES[1 + random.nextInt(7)];
        int length = length(random), from = random.nextInt(length + 1);
        Object left = array(type, length, 7), right = array(type, random.nextInt(5) == 0 ? from : length, 7);
        if (random.nextBoolean()) {
            Array.set(left, from, element(type, random.nextInt()));
        } else if (random.nextInt(20) == 0) {
            right = null;
        }
        if (left instanceof byte[] a) {
            byte[] b = (byte[]) right;
            tally.add(Arrays.equals(a, b));
            tally.add(Arrays.hashCode(b));
            tally.add(Arrays.compareUnsigned(a, b));
            tally.add(ByteBuffer.wrap(a).position(from / 2).mismatch(ByteBuffer.wrap(b).position(from / 2)));
        } else if (left instanceof char[] a) {
            tally.add(Arrays.equals(a, (char[]) right));
            tally.add(Arrays.hashCode(a));
            tally.add(Arrays.mismatch(a, from / 2, length, (char[]) right, from / 2, from));
        } else if (left instanceof short[] a) {
            tally.add(Arrays.equals((short[]) right, a));
        } else if (left instanceof int[] a) {
            tally.add(Arrays.equals(a, (int[]) right));
            tally.add(Arrays.hashCode(a));
            tally.add(Arrays.compare(a, (int[]) right));
        } else if (left instanceof long[] a) {
            tally.add(Arrays.equals(a, (long[]) right));
            tally.add(Arrays.mismatch(a, (long[]) right));
        } else if (left instanceof float[] a) {
            tally.add(Arrays.mismatch(a, (float[]) right));
        } else {
            tally.add(Arrays.equals((double[]) left, (double[]) right));
        }
    }

    static void unsafe(Random random, Tally tally) {
        int length = length(random), size = random.nextInt(length + 1);
        long[] source = (long[]) array(long.class, length, random.nextInt());
        byte[] target = new byte[2 * length];
        Unsafe unsafe = Unsafe.getUnsafe();
        unsafe.copyMemory(source, sun.misc.Unsafe.ARRAY_LONG_BASE_OFFSET + length, target,
                sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET + random.nextInt(length + 1), size);
        unsafe.setMemory(target, sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET + size, size / 2, (byte) random.nextInt());
        tally.add(target);
    }

    /** Young objects that only an old array refers to must survive, so the copy needs its barrier. */
    static final Object[] OLD = new Object[100_000];

    static void intoOld(Random random, Tally tally) {
        int length = 10 * length(random), at = random.nextInt(OLD.length - length);
        if (random.nextBoolean()) {
            System.arraycopy(array(Integer.class, length, at), 0, OLD, at, length);
        } else {
            Arrays.fill(OLD, at, at + length, "at " + at);
        }
        tally.add(Arrays.hashCode(Arrays.copyOfRange(OLD, at / 2, at / 2 + 50)));
    }

    static void huge(Random random, Tally tally) {
        long[] a = new long[700_000];
        Arrays.fill(a, random.nextLong());
        a[random.nextInt(a.length)] = 1;
        long[] b = a.clone();
        tally.add(Arrays.equals(a, b));
        System.arraycopy(b, 0, b, 3, b.length - 3);
        tally.add(Arrays.mismatch(a, b));
    }

    public static void main(String[] args) {
        repeat("copy", CASES, ArrayLoops::copy);
        repeat("fill", CASES / 2, ArrayLoops::fill);
        repeat("compare", CASES / 2, ArrayLoops::compare);
        repeat("unsafe", CASES / 2, ArrayLoops::unsafe);
        repeat("into old", CASES / 10, ArrayLoops::intoOld);
        repeat("huge", 2, ArrayLoops::huge);
    }
}
