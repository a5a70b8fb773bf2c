// modes: every comp
import static support.Show.*;

import java.lang.reflect.Field;
import java.util.Random;
import sun.misc.Unsafe;
import support.Tally;

/** Unsafe in hot code, as Spark and Netty use it. In a server each of these accesses is checked. */
public class HotAccess {
    static final Unsafe U = unsafe();
    static final int SIZE = 256;

    Object link;
    int count;

    static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void values(Object base, long start, Random random, Tally tally) {
        long to = start + random.nextInt(SIZE - 7), from = start + random.nextInt(SIZE - 7);
        long value = random.nextInt(8) == 0 ? Long.MIN_VALUE : random.nextLong();
        switch (random.nextInt(7)) {
            case 0 -> U.putByte(base, to, (byte) value);
            case 1 -> U.putChar(base, to, (char) value);
            case 2 -> U.putShort(base, to, (short) value);
            case 3 -> U.putInt(base, to, (int) value);
            case 4 -> U.putFloat(base, to, value);
            case 5 -> U.putDouble(base, to, value);
            default -> U.putLong(base, to, value);
        }
        tally.add(U.getByte(base, from));
        tally.add(U.getChar(base, from));
        tally.add(U.getShort(base, from));
        tally.add(U.getInt(base, from));
        tally.add(U.getLong(base, to));
        tally.add(Float.floatToIntBits(U.getFloat(base, from)));
        tally.add(Double.doubleToLongBits(U.getDouble(base, from)));
    }

    static void atomics(Object base, long start, Random random, Tally tally) {
        long at = start + 8 * random.nextInt(SIZE / 8);
        U.putOrderedLong(base, at, random.nextInt(3) - 1);
        tally.add(U.compareAndSwapLong(base, at, -1, Long.MIN_VALUE));
        tally.add(U.compareAndSwapInt(base, at, 0, -2));
        tally.add(U.getAndAddLong(base, at, 1L << 40));
        U.putIntVolatile(base, at + 4, U.getIntVolatile(base, at) - 1);
        tally.add(U.getLongVolatile(base, at));
    }

    static void ranges(Object base, long start, Random random, Tally tally) {
        byte[] copy = new byte[SIZE / 2];
        U.setMemory(base, start + random.nextInt(SIZE - 8), random.nextInt(9), (byte) random.nextInt());
        U.copyMemory(base, start + random.nextInt(64), base, start + random.nextInt(64), random.nextInt(SIZE - 64));
        U.copyMemory(base, start + random.nextInt(SIZE / 2), copy, Unsafe.ARRAY_BYTE_BASE_OFFSET, copy.length);
        tally.add(copy);
    }

    /** The holder is old, so only the write barrier keeps what it links to alive. */
    static void references() throws NoSuchFieldException {
        long link = U.objectFieldOffset(HotAccess.class.getDeclaredField("link"));
        long count = U.objectFieldOffset(HotAccess.class.getDeclaredField("count"));
        HotAccess holder = new HotAccess();
        System.gc();
        Tally.repeat("references", 40_000, (random, tally) -> {
            int[] fresh = {random.nextInt()};
            switch (random.nextInt(4)) {
                case 0 -> U.putObject(holder, link, fresh);
                case 1 -> U.putOrderedObject(holder, link, fresh);
                case 2 -> U.putObjectVolatile(holder, link, fresh);
                default -> tally.add(U.compareAndSwapObject(holder, link, random.nextBoolean() ? holder.link : null, fresh));
            }
            U.putInt(holder, count, holder.count + new int[500].length);
            tally.add(holder.count + ((int[]) U.getObject(holder, link))[0]);
            tally.add(U.getObjectVolatile(holder, link) == holder.link);
        });
    }

    static void exercise(String name, Object base, long start) {
        U.setMemory(base, start, SIZE, (byte) 0);
        Tally.repeat(name, 40_000, (random, tally) -> {
            values(base, start, random, tally);
            atomics(base, start, random, tally);
            ranges(base, start, random, tally);
        });
    }

    public static void main(String[] args) throws Exception {
        exercise("bytes", new byte[SIZE], Unsafe.ARRAY_BYTE_BASE_OFFSET);
        exercise("longs", new long[SIZE / 8], Unsafe.ARRAY_LONG_BASE_OFFSET);
        exercise("native memory", null, U.allocateMemory(SIZE));
        references();
        thrownBy("copy of references", () -> U.copyMemory(new Object[8], 16, new byte[8], 16, 1));
    }
}
