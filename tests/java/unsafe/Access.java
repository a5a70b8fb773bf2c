// options: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// modes: every verify
import static support.Show.*;

import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;

/** Unsafe on fields, statics, arrays and native memory. */
public class Access {
    static final Unsafe U = Unsafe.getUnsafe();

    static class Holder {
        static long total = 5;
        static Object shared;
        byte small;
        short medium;
        int number = 1;
        double real;
        Object reference;
    }

    static class Lazy {
        static {
            print("Lazy", "initialised");
        }
    }

    public static void main(String[] args) throws Exception {
        Holder h = (Holder) U.allocateInstance(Holder.class);
        long number = U.objectFieldOffset(Holder.class, "number");
        long small = U.objectFieldOffset(Holder.class.getDeclaredField("small"));
        print("int", h.number, U.compareAndSetInt(h, number, 1, 2), U.compareAndExchangeInt(h, number, 0, 3),
                U.getAndAddInt(h, number, -4), h.number);
        print("byte", U.getAndAddByte(h, small, (byte) -1), U.getByteVolatile(h, small), h.small, h.medium);
        U.putDoubleVolatile(h, U.objectFieldOffset(Holder.class, "real"), -0.5);
        print("double", h.real);

        Field total = Holder.class.getDeclaredField("total"), shared = Holder.class.getDeclaredField("shared");
        Object base = U.staticFieldBase(total);
        print("static", base, U.getAndAddLong(base, U.staticFieldOffset(total), 1L << 40), Holder.total);
        thrownBy("static as instance", () -> U.objectFieldOffset(total));
        thrownBy("instance as static", () -> U.staticFieldOffset(Holder.class.getDeclaredField("real")));
        thrownBy("no such field", () -> U.objectFieldOffset(Holder.class, "missing"));

        // Only the write barrier keeps these young objects alive.
        Object[] array = new Object[3];
        System.gc();
        U.putReference(base, U.staticFieldOffset(shared), new StringBuilder("static"));
        U.compareAndSetReference(h, U.objectFieldOffset(Holder.class, "reference"), null, new StringBuilder("field"));
        U.getAndSetReference(array, sun.misc.Unsafe.ARRAY_OBJECT_BASE_OFFSET + 2L * Unsafe.ARRAY_OBJECT_INDEX_SCALE,
                new StringBuilder("element"));
        for (int i = 0; i < 20_000; i++) {
            array[0] = new byte[2000];
        }
        print("references", Holder.shared, h.reference, array[2]);

        long memory = U.allocateMemory(16);
        U.setMemory(memory, 16, (byte) 0x80);
        U.putLong(memory + 1, 0x0102030405060708L);
        memory = U.reallocateMemory(memory, 1 << 20);
        print("memory", U.getByte(memory), (int) U.getChar(memory), U.getShort(memory + 9), U.getInt(memory + 3),
                U.getFloat(memory + 1));
        for (int size : new int[] {2, 4, 8}) {
            byte[] bytes = new byte[16];
            U.copySwapMemory(null, memory, bytes, sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET, 16, size);
            U.copyMemory(bytes, sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET, bytes, sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET + 1, 4);
            print("swapped", bytes);
        }
        U.freeMemory(memory);
        thrownBy("too much", () -> U.allocateMemory(Long.MAX_VALUE / 2));

        print("before", U.shouldBeInitialized(Lazy.class), U.shouldBeInitialized(int[].class));
        U.ensureClassInitialized(Lazy.class);
        print("after", U.shouldBeInitialized(Lazy.class));
        for (Class<?> c : new Class<?>[] {Runnable.class, Number.class, int.class, int[].class, Class.class}) {
            show("allocate", () -> U.allocateInstance(c));
        }
        attempt("throw", () -> U.throwException(new java.io.IOException("checked")));
    }
}
