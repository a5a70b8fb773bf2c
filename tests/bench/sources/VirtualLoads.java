import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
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

    /** Prints the hand-offs each second, after as long a time to warm up. */
    private static void handOff(int pairs, long millis) throws InterruptedException {
        rate(pairs, millis);
        System.out.println(rate(pairs, millis));
    }

    /** Each pair passes a value to and fro. A round has an end, since busy pairs keep others from their carrier. */
    private static double rate(int pairs, long millis) throws InterruptedException {
        int turns = 100_000 / pairs;
        long count = 0, start = System.nanoTime();
        for (; System.nanoTime() - start < millis * 1_000_000; count += 2L * pairs * turns) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < pairs; i++) {
                SynchronousQueue<String> there = new SynchronousQueue<>(), back = new SynchronousQueue<>();
                threads.add(Thread.startVirtualThread(() -> relay(there, back, turns, null)));
                threads.add(Thread.startVirtualThread(() -> relay(back, there, turns, "ball")));
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        return count * 1e9 / (System.nanoTime() - start);
    }

    private static void relay(SynchronousQueue<String> from, SynchronousQueue<String> to, int turns, String ball) {
        try {
            for (int i = 0; i < turns; i++) {
                if (ball == null) {
                    to.put(from.take());
                } else {
                    to.put(ball);
                    ball = from.take();
                }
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
