import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import sun.misc.Unsafe;

/** Does what would crash or corrupt a JVM. Prints what each attempt throws, or "survived". */
public class Reckless {
    private static final int SIZE = 1 << 16;
    private static Unsafe unsafe;
    static volatile long sink;

    public static void main(String[] args) throws Throwable {
        unsafe = Cases.unsafe();
        Cases.run(Reckless.class, args[0]);
    }

    private static void attempt(Cases.Action... actions) {
        for (Cases.Action action : actions) {
            try {
                action.run();
                Thread.yield(); // A fault may be reported a moment late.
                System.out.println("survived");
            } catch (Throwable thrown) {
                System.out.println(thrown);
            }
        }
    }

    private static long addressOf(Buffer buffer) throws Exception {
        return unsafe.getLong(buffer, unsafe.objectFieldOffset(Buffer.class.getDeclaredField("address")));
    }

    /** The property "address" is that of memory which the server does use. */
    static void wildAddresses() {
        for (long address : new long[] {0, 8, -8, 0xdeadbeefL, Long.MIN_VALUE, Long.getLong("address")}) {
            attempt(() -> unsafe.getLong(address), () -> unsafe.putByte(address, (byte) 1),
                    () -> unsafe.compareAndSwapLong(null, address, 0, 1), () -> unsafe.getObject(null, address),
                    () -> unsafe.setMemory(address, 4096, (byte) 1),
                    () -> unsafe.copyMemory(null, address, new byte[64], Unsafe.ARRAY_BYTE_BASE_OFFSET, 64));
        }
    }

    static void wildOffsets() {
        byte[] bytes = new byte[16];
        for (long offset : new long[] {-8, 4096, 1L << 40, 1L << 62, Long.MAX_VALUE}) {
            attempt(() -> unsafe.getInt(bytes, offset), () -> unsafe.putInt(bytes, offset, 1),
                    () -> unsafe.putObject(bytes, offset, bytes), () -> unsafe.getAndAddLong(bytes, offset, 1));
        }
        attempt(() -> unsafe.putLong(bytes, 0L, -1), () -> unsafe.putLong(bytes, 32L, -1),
                () -> unsafe.setMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 1L << 32, (byte) 1));
        System.gc();
    }

    static void overrun() {
        long memory = unsafe.allocateMemory(100);
        attempt(() -> {
            for (long at = memory;; at += 8) {
                unsafe.putLong(at, -1);
            }
        }, () -> unsafe.setMemory(memory, 1L << 40, (byte) 1));
    }

    static void badFrees() {
        long freed = unsafe.allocateMemory(100), live = unsafe.allocateMemory(100);
        unsafe.freeMemory(freed);
        attempt(() -> unsafe.freeMemory(freed), () -> unsafe.freeMemory(live + 16),
                () -> unsafe.freeMemory(Long.getLong("address")));
    }

    /** Blocks keep their contents, whatever is written to those that have been freed. */
    static void useAfterFree() {
        attempt(() -> {
            Random random = new Random(1);
            long[] blocks = new long[64];
            int[] sizes = new int[blocks.length];
            for (int turn = 0; turn < 3000; turn++) {
                int i = random.nextInt(blocks.length), size = 1 + random.nextInt(1 << random.nextInt(16));
                if (blocks[i] != 0 && (unsafe.getByte(blocks[i]) != i || unsafe.getByte(blocks[i] + sizes[i] - 1) != i)) {
                    throw new AssertionError("block " + i + " was overwritten");
                }
                long old = blocks[i];
                blocks[i] = unsafe.reallocateMemory(old, size);
                if (old != 0) {
                    unsafe.setMemory(old, sizes[i], (byte) -1);
                }
                unsafe.setMemory(blocks[i], sizes[i] = size, (byte) i);
            }
            Arrays.stream(blocks).forEach(unsafe::freeMemory);
        });
    }

    static void badMappings() throws Exception {
        RandomAccessFile file = new RandomAccessFile("mapped", "rw");
        MappedByteBuffer gone = file.getChannel().map(MapMode.READ_WRITE, 0, SIZE);
        long readOnly = addressOf(file.getChannel().map(MapMode.READ_ONLY, 0, SIZE));
        unsafe.invokeCleaner(gone);
        attempt(() -> sink = gone.get(0), () -> gone.putLong(8, 1), () -> unsafe.putByte(readOnly, (byte) 1));
    }

    private static void churn(ByteBuffer buffer) {
        for (int i = 0; i < 64; i++) {
            buffer.putLong(8 * i, buffer.getLong(SIZE - 8) + i);
        }
    }

    /** Compiled code does not check addresses. Later mappings take the place of the first, or part of it. */
    static void unmappedWhileHot() throws Exception {
        FileChannel channel = new RandomAccessFile("mapped", "rw").getChannel();
        MappedByteBuffer gone = channel.map(MapMode.READ_WRITE, 0, SIZE);
        for (int i = 0; i < 50_000; i++) {
            churn(gone);
            if (i % 5000 == 0) {
                Thread.sleep(10);
            }
        }
        unsafe.invokeCleaner(gone);
        attempt(() -> churn(gone), () -> churn(gone));
        for (int size : new int[] {4096, SIZE}) {
            MappedByteBuffer other = channel.map(MapMode.READ_ONLY, 0, size);
            attempt(() -> churn(gone));
            if (other.getLong(8) != 1) {
                throw new AssertionError("the later mapping no longer reaches the file");
            }
            unsafe.invokeCleaner(other);
        }
    }

    private static class Definer extends ClassLoader {
        void define(ByteBuffer bytes) {
            defineClass(null, bytes, null);
        }
    }

    static void truncatedFile() throws Exception {
        RandomAccessFile file = new RandomAccessFile("mapped", "rw");
        MappedByteBuffer buffer = file.getChannel().map(MapMode.READ_WRITE, 0, SIZE);
        file.setLength(1);
        attempt(() -> sink = buffer.get(SIZE - 1), () -> sink = buffer.get(SIZE - 1), () -> buffer.putLong(8192, 1),
                () -> buffer.get(0, new byte[SIZE]), () -> new CRC32().update(buffer.duplicate()),
                () -> sink = buffer.mismatch(ByteBuffer.allocate(SIZE)));
        Deflater deflater = new Deflater();
        deflater.setInput(buffer.duplicate());
        Inflater inflater = new Inflater(true);
        inflater.setInput(buffer.slice(8192, 100));
        FileChannel out = new FileOutputStream(FileDescriptor.out).getChannel();
        attempt(() -> deflater.deflate(new byte[SIZE]), () -> new Deflater().setDictionary(buffer.duplicate()),
                () -> inflater.inflate(new byte[SIZE]), () -> out.write(buffer.slice(8192, 100)),
                () -> new Definer().define(buffer.duplicate()), () -> unsafe.getAndAddLong(null, addressOf(buffer) + 8192, 1));

        file.setLength(SIZE);
        buffer.put(SIZE - 1, (byte) 7);
        file.seek(SIZE - 1);
        if (file.read() != 7) {
            throw new AssertionError("the mapping no longer reaches the file");
        }
    }
}
