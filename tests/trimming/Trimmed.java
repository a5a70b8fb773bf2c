import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** The programs of trimming_test.c. Each prints a line when it is ready, and halts with 1 if its data is spoilt. */
public class Trimmed {
    static void check(boolean isRight) {
        if (!isRight) Runtime.getRuntime().halt(1);
    }

    /** Every few levels go through reflection, which uses the C stack and handles too. */
    public static long dive(int depth, Callable<?> atBottom) throws Exception {
        if (depth == 0) {
            atBottom.call();
            return 0;
        }
        long below = depth % 32 != 0
                ? dive(depth - 1, atBottom)
                : (long) Trimmed.class.getMethod("dive", int.class, Callable.class).invoke(null, depth - 1, atBottom);
        check(below == (long) depth * (depth - 1) / 2);
        return below + depth;
    }

    static Object waitInSomeWay(int way, int millis) throws IOException, InterruptedException {
        switch (way % 4) {
            case 0 -> LockSupport.parkNanos(millis * 1_000_000L);
            case 1 -> Thread.sleep(millis);
            case 2 -> {
                try (Selector selector = Selector.open()) {
                    selector.select(millis);
                }
            }
            default -> {
                try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                    server.setSoTimeout(millis);
                    server.accept();
                } catch (java.net.SocketTimeoutException expected) {
                    check(Files.isDirectory(Path.of("/").toRealPath()));
                }
            }
        }
        return null;
    }

    static Thread start(Callable<?> body) {
        Thread thread = new Thread(() -> {
            try {
                body.call();
            } catch (Exception e) {
                check(false);
            }
        });
        thread.start();
        return thread;
    }

    static void idle() throws Exception {
        CountDownLatch surfaced = new CountDownLatch(16);
        for (int i = 0; i < 16; i++) {
            int way = i;
            start(() -> {
                dive(1500, () -> null);
                surfaced.countDown();
                return waitInSomeWay(way, 600_000);
            });
        }
        surfaced.await();
    }

    static void busy() {
        for (int i = 0; i < 8; i++) {
            int way = i;
            Thread thread = start(() -> {
                for (int round = 0; round < 400; round++) dive(round * 37 % 1500, () -> waitInSomeWay(way, 1));
                return null;
            });
            // Closing a socket sends a signal to the thread that waits in it.
            start(() -> {
                while (thread.isAlive()) {
                    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    Thread acceptor = start(() -> {
                        try {
                            return server.accept();
                        } catch (IOException closed) {
                            return null;
                        }
                    });
                    Thread.sleep(2);
                    server.close();
                    acceptor.join();
                }
                return null;
            });
        }
    }

    static Object unsafe(Class<?> type) throws ReflectiveOperationException {
        var field = type.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return field.get(null);
    }

    /** Frees 8 MiB, but for one block in 16, and then keeps checking those. */
    static void blocks() throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Object unsafe = unsafe(type);
        long size = 5000;
        long[] blocks = new long[1024];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = (long) type.getMethod("allocateMemory", long.class).invoke(unsafe, size);
            type.getMethod("setMemory", long.class, long.class, byte.class).invoke(unsafe, blocks[i], size, (byte) 7);
        }
        for (int i = 0; i < blocks.length; i++) {
            if (i % 16 != 0) type.getMethod("freeMemory", long.class).invoke(unsafe, blocks[i]);
        }
        var getByte = type.getMethod("getByte", long.class);
        System.out.println("ready");
        for (int round = 0; round < 100; round++) {
            Thread.sleep(10);
            for (int i = 0; i < blocks.length; i += 16) {
                check((byte) getByte.invoke(unsafe, blocks[i]) == 7);
                check((byte) getByte.invoke(unsafe, blocks[i] + size - 1) == 7);
            }
        }
    }

    static ByteBuffer kept;

    /** Zeroes all but the ends of a block that it has hardly used, and keeps a new buffer. */
    static void buffer() throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Object unsafe = unsafe(type);
        int size = (8 << 20) + 100;
        long block = (long) type.getMethod("allocateMemory", long.class).invoke(unsafe, size);
        var set = type.getMethod("setMemory", long.class, long.class, byte.class);
        var getByte = type.getMethod("getByte", long.class);
        int[] places = {0, 9, 10, 4096, 1 << 20, size - 11, size - 10};
        for (int at : places) set.invoke(unsafe, block + at, 1, (byte) 7);
        set.invoke(unsafe, block + 10, size - 20, (byte) 0);
        for (int at : places) check((byte) getByte.invoke(unsafe, block + at) == (at < 10 || at >= size - 10 ? 7 : 0));
        kept = ByteBuffer.allocateDirect(size);
        System.out.println("ready");
        Thread.sleep(1000);
    }

    public static void main(String[] args) throws Exception {
        Trimmed.class.getDeclaredMethod(args[0]).invoke(null);
        System.out.println("ready");
    }
}
