import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * Sets up what a sleep could disturb, prints "ready", and checks it all once its input ends. It prints
 * "timers" when its timers have fired, and otherwise only what is wrong.
 */
public class Unawares {
    private static final long DELAY_MILLIS = 4000;
    private static final long TOLERANCE_MILLIS = 5000;
    private static final CountDownLatch FINALIZED = new CountDownLatch(1);

    private interface Wait {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Map<Object, Integer> hashes = new IdentityHashMap<>();
        for (int i = 0; i < 20_000; i++) {
            Object key = new byte[200];
            hashes.put(key, System.identityHashCode(key));
        }
        Object held = new Object();
        Reference<Object> weak = new WeakReference<>(held);
        Reference<Object> soft = new SoftReference<>(new byte[1 << 20]);
        List<Object> doomed = new ArrayList<>(List.of(new Mortal()));
        Reference<Object> mortal = new WeakReference<>(doomed.get(0));
        ByteBuffer direct = ByteBuffer.allocateDirect(1 << 20).putInt(70_000, 42);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(hashes.size())));

        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort());
        Pipe pipe = Pipe.open();
        Process child = new ProcessBuilder("cat").start();
        List<FutureTask<Integer>> reads = new ArrayList<>();
        for (InputStream in : List.of(
                listener.accept().getInputStream(), Channels.newInputStream(pipe.source()), child.getInputStream())) {
            reads.add(begin(in::read));
        }
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        long uptime = ManagementFactory.getRuntimeMXBean().getUptime();
        List<FutureTask<Boolean>> timers = beginTimers();
        System.out.println("ready");
        for (FutureTask<Boolean> timer : timers) {
            expect(timer.get(), "timer " + timers.indexOf(timer));
        }
        System.out.println("timers");
        System.in.readAllBytes();

        expect(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true).length >= threads, "threads");
        expect(ManagementFactory.getRuntimeMXBean().getUptime() >= uptime + DELAY_MILLIS, "uptime");
        expect(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 4 << 20, "heap usage");
        near.getOutputStream().write(7);
        pipe.sink().write(ByteBuffer.wrap(new byte[] {7}));
        child.getOutputStream().write(7);
        child.getOutputStream().close();
        for (FutureTask<Integer> read : reads) {
            expect(read.get() == 7, "read");
        }
        expect(child.waitFor() == 0, "child");
        hashes.forEach((key, hash) -> expect(hash == key.hashCode() && hashes.containsKey(key), "hash"));
        expect(weak.get() == held && soft.get() != null && mortal.get() != null, "references");
        expect(direct.getInt(70_000) == 42 && FINALIZED.getCount() == 1, "state");
        doomed.clear();
        System.gc();
        FINALIZED.await();
        expect(mortal.get() == null, "cleared reference");
        System.exit(0);
    }

    private static List<FutureTask<Boolean>> beginTimers() throws IOException {
        Selector selector = Selector.open();
        return List.of(
                time(() -> Thread.sleep(DELAY_MILLIS)),
                time(() -> selector.select(DELAY_MILLIS)),
                time(() -> Executors.newScheduledThreadPool(1)
                        .schedule(() -> 0, DELAY_MILLIS, TimeUnit.MILLISECONDS)
                        .get()),
                time(Unawares::awaitTimer));
    }

    private static void awaitTimer() throws InterruptedException {
        CountDownLatch fired = new CountDownLatch(1);
        TimerTask task = new TimerTask() {
            @Override
            public void run() {
                fired.countDown();
            }
        };
        new Timer().schedule(task, DELAY_MILLIS);
        fired.await();
    }

    /** Timer goes by a clock of whole milliseconds, so it may seem a little early. */
    private static FutureTask<Boolean> time(Wait wait) {
        return begin(() -> {
            long start = System.nanoTime();
            wait.run();
            long late = (System.nanoTime() - start) / 1_000_000 - DELAY_MILLIS;
            return late >= -2 && late < TOLERANCE_MILLIS;
        });
    }

    private static <T> FutureTask<T> begin(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    private static void expect(boolean condition, String what) {
        if (!condition) {
            System.out.println("wrong: " + what);
        }
    }

    private static final class Mortal {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            FINALIZED.countDown();
        }
    }
}
