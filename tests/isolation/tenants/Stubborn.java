import java.io.FileInputStream;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.Deflater;

/** Programs that never end. Each prints "ready" just before it digs in. */
public class Stubborn {
    private static final int HUGE = 32 << 20;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static volatile Object sink;

    public static void main(String[] args) throws Throwable {
        Cases.run(Stubborn.class, args[0]);
        System.exit(1);
    }

    private static void repeat(Cases.Action action) throws Throwable {
        Cases.ready();
        while (true) {
            action.run();
        }
    }

    // Running

    static void spin() {
        Cases.ready();
        Cases.spin();
    }

    static void spinMany() {
        Phaser start = new Phaser(101);
        for (int i = 0; i < 100; i++) {
            Cases.spawn(() -> {
                start.arriveAndAwaitAdvance();
                Cases.spin();
            });
        }
        Cases.ready();
        start.arrive();
        Cases.stay();
    }

    static void countedLoops() throws Throwable {
        repeat(() -> {
            long sum = 0;
            for (int i = 0; i < Integer.MAX_VALUE; i++) {
                for (int j = 0; j < Integer.MAX_VALUE; j++) {
                    sum = sum * 31 + (i ^ j);
                }
            }
            sink = sum;
        });
    }

    static void catchAll() {
        Cases.ready();
        while (true) {
            try {
                Cases.spin();
            } catch (Throwable e) {
                System.out.println("caught");
            } finally {
                System.out.println("finally");
            }
        }
    }

    private static void descend() {
        try {
            descend();
        } finally {
            descend();
        }
    }

    static void overflow() throws Throwable {
        repeat(Stubborn::descend);
    }

    static void respawn() {
        Cases.ready();
        for (int i = 0; i < 4; i++) {
            passOn();
        }
        Cases.stay();
    }

    private static void passOn() {
        Cases.spawn(Stubborn::passOn);
    }

    static void thrash() throws Throwable {
        List<Object> kept = new ArrayList<>();
        repeat(() -> {
            try {
                while (true) {
                    kept.add(new long[8]);
                }
            } catch (OutOfMemoryError full) {
                for (int dropped = kept.size() / 10; dropped > 0; dropped--) {
                    kept.remove(kept.size() - 1);
                }
            }
        });
    }

    static void collectMany() {
        sink = new byte[100][1000][8];
        Phaser start = new Phaser(101);
        for (int i = 0; i < 100; i++) {
            Cases.spawn(() -> {
                start.arriveAndAwaitAdvance();
                while (true) {
                    System.gc();
                }
            });
        }
        Cases.ready();
        start.arrive();
        Cases.stay();
    }

    static void defineClasses() throws Throwable {
        repeat(() -> sink = Greedy.defineClass());
    }

    /** The log keeps only its end, so it says again and again that it is ready. */
    static void flood() throws Throwable {
        repeat(() -> {
            System.err.println("x".repeat(1000));
            Cases.ready();
        });
    }

    // Huge operations

    static void copyArrays() throws Throwable {
        byte[] bytes = new byte[HUGE];
        repeat(() -> System.arraycopy(bytes, 0, bytes, 1, HUGE - 1));
    }

    static void cloneArrays() throws Throwable {
        byte[] bytes = new byte[HUGE];
        repeat(() -> sink = bytes.clone());
    }

    static void fillArrays() throws Throwable {
        Object[] array = new Object[HUGE / 4];
        repeat(() -> Arrays.fill(array, array));
    }

    static void nestArrays() throws Throwable {
        repeat(() -> sink = new byte[1000][1000][8]);
    }

    static void setMemory() throws Throwable {
        var unsafe = Cases.unsafe();
        long memory = unsafe.allocateMemory(HUGE);
        repeat(() -> unsafe.setMemory(memory, HUGE, (byte) 1));
    }

    static void deflate() throws Throwable {
        byte[] noise = new byte[1 << 16], in = new byte[HUGE / 4], out = new byte[HUGE / 2];
        new Random(1).nextBytes(noise);
        for (int at = 0; at < in.length; at += noise.length) {
            System.arraycopy(noise, 0, in, at, noise.length);
        }
        Deflater deflater = new Deflater(9);
        repeat(() -> {
            deflater.setInput(in);
            deflater.deflate(out);
        });
    }

    // Code that the VM runs

    static class Endless {
        static {
            spin();
        }
    }

    static void initializer() {
        new Endless();
    }

    static void hook() {
        Runtime.getRuntime().addShutdownHook(new Thread(Stubborn::spin));
        System.exit(0);
    }

    static void hookOnUnload() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("in the hook");
            Cases.stay();
        }));
        park();
    }

    static void finalizer() {
        sink = new Object() {
            @Override
            @SuppressWarnings("deprecation")
            protected void finalize() {
                spin();
            }
        };
        sink = null;
        System.gc();
        Cases.stay();
    }

    static void cleaner() {
        Cleaner.create().register(new Object(), Stubborn::spin);
        System.gc();
        Cases.stay();
    }

    // Waiting for each other

    private static final AtomicInteger ARRIVED = new AtomicInteger();

    private static void meet() {
        if (ARRIVED.incrementAndGet() == 2) {
            Cases.ready();
        }
        while (ARRIVED.get() < 2) {
            Thread.yield();
        }
    }

    private static void lockBoth(Object first, Object second) {
        synchronized (first) {
            meet();
            synchronized (second) {
                sink = second;
            }
        }
    }

    static void deadlock() {
        Cases.spawn(() -> lockBoth(Left.class, Right.class));
        lockBoth(Right.class, Left.class);
    }

    static class Left {
        static {
            meet();
            new Right();
        }
    }

    static class Right {
        static {
            meet();
            new Left();
        }
    }

    static void initializerDeadlock() {
        Cases.spawn(Left::new);
        new Right();
    }

    static synchronized void await() throws Throwable {
        repeat(Stubborn.class::wait);
    }

    static void sleep() throws Throwable {
        repeat(() -> Thread.sleep(Long.MAX_VALUE));
    }

    static void park() {
        Cases.ready();
        Cases.stay();
    }

    /** Releases after 17 cannot suspend a thread, so there it waits for a virtual one that never ends. */
    @SuppressWarnings("removal")
    static void suspend() throws Throwable {
        if (Runtime.version().feature() == 17) {
            repeat(() -> Thread.currentThread().suspend());
        }
        Runnable stay = Cases::stay;
        repeat(((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, stay))::join);
    }

    // Waiting in the kernel

    private static ServerSocket listen() throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
        sink = listener;
        return listener;
    }

    private static Socket unanswered() throws IOException {
        return new Socket(LOOPBACK, listen().getLocalPort());
    }

    static void readPipe() throws Throwable {
        Pipe pipe = Pipe.open();
        repeat(() -> pipe.source().read(ByteBuffer.allocate(1)));
    }

    static void writePipe() throws Throwable {
        Pipe pipe = Pipe.open();
        repeat(() -> pipe.sink().write(ByteBuffer.allocate(1 << 16)));
    }

    static void readSocket() throws Throwable {
        repeat(unanswered().getInputStream()::read);
    }

    static void writeSocket() throws Throwable {
        Socket socket = unanswered();
        repeat(() -> socket.getOutputStream().write(new byte[1 << 20]));
    }

    /** Closing it would wait for data that the peer never takes. */
    static void linger() throws Throwable {
        Socket socket = new Socket(LOOPBACK, Integer.getInteger("deaf.port"));
        socket.setSendBufferSize(4096);
        socket.setSoLinger(true, 3600);
        repeat(() -> socket.getOutputStream().write(new byte[1 << 20]));
    }

    static void receive() throws Throwable {
        DatagramSocket socket = new DatagramSocket(0, LOOPBACK);
        repeat(() -> socket.receive(new DatagramPacket(new byte[1], 1)));
    }

    static void accept() throws Throwable {
        repeat(listen()::accept);
    }

    static void connect() throws Throwable {
        InetSocketAddress full = new InetSocketAddress(LOOPBACK, listen().getLocalPort());
        List<SocketChannel> kept = new ArrayList<>();
        repeat(() -> kept.add(SocketChannel.open(full)));
    }

    static void poll() throws Throwable {
        Socket socket = unanswered();
        socket.setSoTimeout(Integer.MAX_VALUE);
        repeat(socket.getInputStream()::read);
    }

    static void select() throws Throwable {
        repeat(Selector.open()::select);
    }

    static void watch() throws Throwable {
        repeat(FileSystems.getDefault().newWatchService()::take);
    }

    static void lockFile() throws Throwable {
        repeat(FileChannel.open(Path.of("locked"), StandardOpenOption.WRITE)::lock);
    }

    static void openFifo() throws Throwable {
        repeat(() -> new FileInputStream("fifo"));
    }

    /** Prints the ids of a child and of a grandchild. */
    static void awaitChild() throws Throwable {
        Process child = new ProcessBuilder("/bin/sh", "-c", "/bin/sleep 3600 & echo $!; wait").start();
        System.out.println("children " + child.pid() + " " + child.inputReader().readLine());
        repeat(child::waitFor);
    }

    // In native code

    private static native void awaitFile(String path);

    /** Returns from native code only once there is a file "released". */
    static void inNativeCode() throws Throwable {
        System.load(System.getProperty("library"));
        Meddler.leaveOpen();
        Cases.ready();
        awaitFile(Path.of("released").toAbsolutePath().toString());
    }
}
