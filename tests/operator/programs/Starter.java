import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * A service whose start goes as its properties say. While the file "hold" is there, Config's
 * initialiser waits. Then connect sleeps for "connect" milliseconds, two threads of one name work,
 * and it listens. With "busy", one thread then computes for ever beside an idle pool and two spare
 * acceptors. It takes "linger" milliseconds to stop.
 */
public class Starter {
    static volatile long sink;

    static class Config {
        static {
            File hold = new File(System.getProperty("hold", ""));
            while (hold.exists()) {
                pause(1000);
            }
        }
    }

    static class Routes {}

    static class Left {}

    static class Right {}

    static void pause(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void connect() throws InterruptedException {
        Thread.sleep(Long.getLong("connect", 0));
    }

    static void crunch() {
        for (long value = 1; ; value = value * 31 + 7) {
            sink = value;
        }
    }

    static void await(ServerSocket listener) {
        try {
            listener.accept().close();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    static void work(Runnable job) throws InterruptedException {
        Thread worker = new Thread(job, "worker");
        worker.start();
        worker.join();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> pause(Long.getLong("linger", 0))));
        new Config();
        connect();
        new Routes();
        work(Left::new);
        work(Right::new);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            if (Boolean.getBoolean("busy")) {
                ((ThreadPoolExecutor) Executors.newFixedThreadPool(20)).prestartAllCoreThreads();
                new Thread(Starter::crunch, "cruncher").start();
                ServerSocket spare = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                new Thread(() -> await(spare)).start();
                new Thread(() -> await(spare)).start();
            }
            System.out.println("listening");
            listener.accept().close();
        }
    }
}
