import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.function.IntSupplier;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** Threads that each keep one kind of state through many naps, and then say what they have made of it. */
public class States {
    static final int ROUNDS = 24;

    static void nap() {
        try {
            Thread.sleep(10);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    static class Slow {
        static final long SUM;

        static {
            long sum = 0;
            for (int i = 0; i < ROUNDS; i++) {
                nap();
                sum = sum * 31 + i;
            }
            SUM = sum;
        }
    }

    /** A few objects die in each round, so that the others of a restored heap stay in place. */
    static Object weakThings() throws Exception {
        Cleaner cleaner = Cleaner.create();
        CountDownLatch cleaned = new CountDownLatch(ROUNDS / 4);
        Deque<String> names = new ArrayDeque<>();
        for (int i = 0; i < ROUNDS / 4; i++) {
            names.add(("name " + i).intern());
            cleaner.register(names.getLast(), cleaned::countDown);
        }
        int length = 0;
        for (int i = 0; i < ROUNDS / 4; i++) {
            WeakReference<String> weak = new WeakReference<>(names.remove());
            // java skips a collection while another thread is inside zlib.
            for (int tries = 0; tries < 100 && !weak.refersTo(null); tries++) {
                System.gc();
            }
            check(weak.get() == null, "a dead string is still there");
            String again = "name " + i;
            check(again.intern() == again, "a dead string is still interned");
            length += again.length();
            nap();
            nap();
            nap();
        }
        cleaned.await();
        return length;
    }

    static Object loaders() throws Exception {
        Deque<IntSupplier> plugins = new ArrayDeque<>();
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            check(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 300, "classes are not counted");
            int value = i;
            plugins.add((IntSupplier) Proxy.newProxyInstance(new URLClassLoader(new URL[0]),
                    new Class<?>[] {IntSupplier.class}, (proxy, method, args) -> value));
            nap();
            sum = sum * 31 + (plugins.size() > 4 ? plugins.remove() : plugins.getFirst()).getAsInt();
        }
        return sum;
    }

    static Object streams() throws Exception {
        Random random = new Random(1);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(packed)) {
            for (int i = 0; i < ROUNDS / 2; i++) {
                out.write(random.ints(300, 0, 50).boxed().toList().toString().getBytes());
                nap();
            }
        }
        CRC32 sum = new CRC32();
        try (InflaterInputStream in = new InflaterInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
            for (byte[] piece; (piece = in.readNBytes(1001)).length > 0; nap()) {
                sum.update(piece);
            }
        }
        return sum.getValue();
    }

    /** The reader waits with the address of its buffer in its frames. */
    static Object buffers(ExecutorService pool) throws Exception {
        Pipe pipe = Pipe.open();
        pool.submit(() -> {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                for (int i = 0; i < ROUNDS; i++) {
                    sink.write(ByteBuffer.allocateDirect(8).putLong(0, i * 1_000_003L));
                    nap();
                }
            }
            return null;
        });
        ByteBuffer all = ByteBuffer.allocateDirect(8 * ROUNDS + 1);
        while (pipe.source().read(all) >= 0) {
            continue;
        }
        return all.flip().hashCode();
    }

    /** Each end reads only after the other has been closed. */
    static Object connections() throws Exception {
        long sum = 0;
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < ROUNDS; i++) {
                try (Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort());
                        Socket far = listener.accept()) {
                    try (OutputStream out = (i % 2 == 0 ? near : far).getOutputStream()) {
                        out.write(i);
                    }
                    nap();
                    sum = sum * 31 + Arrays.hashCode((i % 2 == 0 ? far : near).getInputStream().readAllBytes());
                }
            }
        }
        return sum;
    }

    /** Files of whole pages, so that the end of one mapping can be the start of another. */
    static Object mappings() throws Exception {
        List<ByteBuffer> files = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
            try (FileChannel channel = FileChannel.open(Path.of("mapped-" + i), CREATE, READ, WRITE)) {
                files.add(channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096 << i % 3));
            }
            for (ByteBuffer file : files) {
                file.putInt(file.getInt(0) + i);
            }
            if (i % 3 == 2) {
                files.remove(i / 3);
            }
            nap();
        }
        return files.stream().map(ByteBuffer::clear).toList().hashCode();
    }

    /** Each level is called in another way, and holds a lock. */
    public static long descend(int depth, Throwable first) throws Throwable {
        if (depth == 0) {
            return Slow.SUM + first.getStackTrace()[0].getMethodName().hashCode();
        }
        Object lock = new Object();
        synchronized (lock) {
            MethodHandle handle = MethodHandles.lookup().findStatic(States.class, "descend",
                    MethodType.methodType(long.class, int.class, Throwable.class));
            long below = depth % 2 == 0 ? (long) handle.invokeExact(depth - 1, first)
                    : (Long) States.class.getMethod("descend", int.class, Throwable.class).invoke(null, depth - 1, first);
            check(Thread.holdsLock(lock), "a lock has been lost");
            return below * 31 + depth;
        }
    }

    static Object calls() {
        try {
            return descend(10, new Throwable());
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** A thread that waits for a monitor must always be seen to, and be runnable once it has it. */
    static Object blocking() throws Exception {
        Object lock = new Object();
        List<Thread.State> seen = new ArrayList<>();
        for (int i = 0; i < ROUNDS / 4; i++) {
            Thread other = new Thread(() -> {
                synchronized (lock) {
                    seen.add(Thread.currentThread().getState());
                }
            });
            synchronized (lock) {
                other.start();
                while (other.getState() != Thread.State.BLOCKED) {
                    nap();
                }
                nap();
                nap();
                ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(idOf(other));
                check(info.getLockName() != null, "a blocked thread waits for nothing");
            }
            other.join();
        }
        return seen;
    }

    @SuppressWarnings("deprecation")
    static long idOf(Thread thread) {
        return thread.getId();
    }

    record Point(long x, long y) {}

    /** Gets compiled, and then has no need to allocate its points. */
    static Object arithmetic() {
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < 20_000; i++) {
                Point point = new Point(sum + i, round);
                for (int k = 0; k < (i & 7); k++) {
                    sum = sum * 31 + k;
                }
                sum += point.x() ^ point.y();
            }
            nap();
        }
        return sum;
    }

    /** A ring of threads, virtual ones where the release has them, which pass a number round. */
    static Object ring(ExecutorService platform) throws Exception {
        ExecutorService pool = Runtime.version().feature() < 21 ? platform
                : (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        SynchronousQueue<Long> first = new SynchronousQueue<>();
        SynchronousQueue<Long> last = first;
        for (int i = 0; i < 8; i++) {
            SynchronousQueue<Long> in = last, out = last = new SynchronousQueue<>();
            pool.submit(() -> {
                for (long round = 0, sum = 0; round < ROUNDS; round++) {
                    out.put(sum = sum * 31 + in.take());
                }
                return null;
            });
        }
        long value = 1;
        for (int i = 0; i < ROUNDS; i++) {
            first.put(value);
            nap();
            value = last.take();
        }
        return value;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        List<Callable<Object>> tasks = List.of(States::weakThings, States::loaders, States::streams,
                () -> buffers(pool), States::mappings, States::calls, States::calls,
                States::blocking, States::arithmetic, States::connections, () -> ring(pool));
        try {
            for (Future<Object> result : pool.invokeAll(tasks)) {
                System.out.println(result.get());
            }
        } finally {
            pool.shutdownNow();
        }
    }
}
