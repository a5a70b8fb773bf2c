// modes: int comp
import static support.Show.*;

import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel.MapMode;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;
import support.Warm;

/** An access past the end of a mapped file concerns only the thread that makes it. */
public class MappedFaults {
    static final int PAGE = 4096, SIZE = 16 * PAGE;
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static volatile double sink;
    static volatile int side = 2;
    static volatile Object grid;

    /** A fault may be reported some calls later. HotSpot waits for a call into the VM, such as this array needs. */
    static void settle() {
        grid = new int[side][side][side];
        for (int i = 0; i < 3; i++) {
            Thread.yield();
            Thread.currentThread().getStackTrace();
        }
    }

    static boolean faults(Runnable access) {
        try {
            try {
                access.run();
            } finally {
                settle();
            }
            return false;
        } catch (InternalError e) {
            return true;
        }
    }

    static void everyWidth(ByteBuffer buffer, int at, int value) {
        buffer.put(at, (byte) 1).putShort(at, (short) 2).putInt(at, 3).putLong(at, 4);
        buffer.put(at, (byte) value).putChar(at, (char) value).putInt(at, value).putLong(at, value).putDouble(at, value);
        sink = buffer.get(at) + buffer.getShort(at) + buffer.getChar(at) + buffer.getInt(at) + buffer.getLong(at) + buffer.getFloat(at);
    }

    public static void main(String[] args) throws Exception {
        RandomAccessFile file = new RandomAccessFile("mapped", "rw");
        ByteBuffer buffer = file.getChannel().map(MapMode.READ_WRITE, 0, SIZE).order(ByteOrder.nativeOrder());
        Warm.up(i -> everyWidth(buffer, 8 * PAGE, i));
        Warm.up(i -> LONGS.setVolatile(buffer, 8 * PAGE, 1L));
        file.setLength(PAGE);
        print("every width", faults(() -> everyWidth(buffer, 8 * PAGE, 5)));
        print("volatile", faults(() -> LONGS.setVolatile(buffer, 8 * PAGE, 1L)));

        AtomicInteger unreported = new AtomicInteger();
        Await.together(4, () -> {
            for (int i = 0; i < 3000; i++) {
                if (!faults(() -> buffer.putLong(8 * PAGE, 7))) {
                    unreported.incrementAndGet();
                }
            }
        });
        print("writes lost with no error", unreported.get());

        file.setLength(SIZE);
        buffer.putLong(8 * PAGE, -1);
        file.seek(8 * PAGE);
        print("once the file has grown", file.readLong());
    }
}
