import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Starts slowly, and says by how much: Planted WHERE MILLIS. It sleeps, spins, reads a slow socket and
 * waits for two kinds of lock, and then listens. WHERE is main, or how main waits for another thread
 * that does all that: join, latch or select; or virtual, which joins a virtual thread.
 */
public class Planted {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static long millis;
    static volatile long sink;

    interface Step {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        millis = Long.parseLong(args[1]);
        CountDownLatch done = new CountDownLatch(1);
        Selector selector = Selector.open();
        Step all = () -> {
            plant();
            done.countDown();
            selector.wakeup();
        };
        switch (args[0]) {
            case "main" -> all.run();
            case "join" -> start("planter", all).join();
            case "virtual" -> {
                Runnable task = task(() -> {
                    Thread.currentThread().setName("planter");
                    all.run();
                });
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
            }
            case "latch" -> {
                start("planter", all);
                done.await();
            }
            default -> {
                start("planter", all);
                selector.select();
            }
        }
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.accept();
        }
    }

    static Runnable task(Step step) {
        return () -> {
            try {
                step.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    static Thread start(String name, Step step) {
        Thread thread = new Thread(task(step), name);
        thread.start();
        return thread;
    }

    static void time(String name, Step step) throws Exception {
        long start = System.nanoTime();
        step.run();
        long end = System.nanoTime();
        System.out.println(name + " " + (end - start));
    }

    static void plant() throws Exception {
        time("nap", Planted::nap);
        time("spin", Planted::spin);
        var address = UnixDomainSocketAddress.of("slow.socket");
        try (var slow = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                SocketChannel near = SocketChannel.open(address);
                SocketChannel far = slow.accept()) {
            start("peer", () -> {
                Thread.sleep(millis);
                far.write(ByteBuffer.allocate(1));
            });
            time("fetch", () -> fetch(near));
        }
        CountDownLatch held = new CountDownLatch(1);
        start("holder", () -> {
            lock.lock();
            synchronized (monitor) {
                held.countDown();
                Thread.sleep(millis);
            }
            Thread.sleep(millis);
            lock.unlock();
        });
        held.await();
        time("enter", Planted::enter);
        time("acquire", Planted::acquire);
    }

    static void nap() throws InterruptedException {
        Thread.sleep(millis);
    }

    static void spin() {
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
            sink++;
        }
    }

    static void fetch(SocketChannel socket) throws IOException {
        socket.read(ByteBuffer.allocate(1));
    }

    static void enter() {
        synchronized (monitor) {
            sink++;
        }
    }

    static void acquire() {
        lock.lock();
    }
}
