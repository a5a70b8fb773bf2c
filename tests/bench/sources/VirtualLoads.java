import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Loads for virtual threads: park COUNT, hand-offs PAIRS MILLISECONDS, or serve. */
public class VirtualLoads {
    private static final byte[] ANSWER =
            "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nHello\n".getBytes(StandardCharsets.US_ASCII);
    private static final int END_OF_HEAD = '\r' << 24 | '\n' << 16 | '\r' << 8 | '\n';

    private static volatile boolean woken;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "park" -> park(Integer.parseInt(args[1]));
            case "hand-offs" -> handOff(Integer.parseInt(args[1]), Long.parseLong(args[2]));
            default -> serve();
        }
    }

    /** They stay parked until the file "wake" appears. */
    private static void park(int count) throws InterruptedException {
        Thread[] threads = new Thread[count];
        CountDownLatch started = new CountDownLatch(count);
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                while (!woken) {
                    LockSupport.park();
                }
            });
        }
        started.await();
        System.out.println("parked in " + (System.nanoTime() - start));

        while (!Files.exists(Path.of("wake"))) {
            Thread.sleep(20);
        }
        start = System.nanoTime();
        woken = true;
        for (Thread thread : threads) {
            LockSupport.unpark(thread);
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("ended in " + (System.nanoTime() - start));
    }

    /** Each pair passes a value to and fro. Prints the hand-offs each second, after as long a time to warm up. */
    private static void handOff(int pairs, long millis) throws InterruptedException {
        LongAdder count = new LongAdder();
        // Threads that a platform thread starts would starve behind the pairs that are already busy.
        Thread.startVirtualThread(() -> {
            for (int i = 0; i < pairs; i++) {
                SynchronousQueue<String> there = new SynchronousQueue<>(), back = new SynchronousQueue<>();
                Thread.startVirtualThread(() -> relay("ball", there, back, count));
                Thread.startVirtualThread(() -> relay(null, back, there, count));
            }
        });
        Thread.sleep(millis);
        long before = count.sum(), start = System.nanoTime();
        Thread.sleep(millis);
        System.out.println((count.sum() - before) * 1e9 / (System.nanoTime() - start));
    }

    private static void relay(String first, SynchronousQueue<String> from, SynchronousQueue<String> to, LongAdder count) {
        try {
            for (String ball = first != null ? first : from.take(); ; ball = from.take()) {
                to.put(ball);
                count.increment();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void serve() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1 << 16, InetAddress.getLoopbackAddress())) {
            System.out.println("listening on " + listener.getLocalPort());
            while (true) {
                Socket socket = listener.accept();
                Thread.startVirtualThread(() -> answer(socket));
            }
        }
    }

    private static void answer(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            byte[] buffer = new byte[512];
            int lastFour = 0;
            for (int size; (size = in.read(buffer)) > 0;) {
                for (int i = 0; i < size; i++) {
                    lastFour = lastFour << 8 | buffer[i] & 0xFF;
                    if (lastFour == END_OF_HEAD) {
                        out.write(ANSWER);
                    }
                }
            }
        } catch (IOException e) {
            // The client resets its connections when its time is up.
        }
    }
}
