import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Uses memory in the way that args[0] names, up to args[1] MiB, threads or frames. Most ways then print how that went and idle. */
public class Leaker {
    static List<Object> held = new ArrayList<>();

    static void take(String way, int mebibytes) {
        for (int i = 0; i < mebibytes; i++) {
            if (way.equals("direct")) held.add(ByteBuffer.allocateDirect(1 << 20));
            else if (way.equals("untouched")) held.add(new byte[1 << 20]);
            else for (int j = 0; j < 1024; j++) held.add(new byte[1000]);
        }
    }

    /** Holds as much as it did, while it replaces all of it again and again. */
    static void churn(File until) throws InterruptedException {
        for (int i = 0; !until.exists(); Thread.sleep(1))
            for (int j = 0; j < 256; j++) held.set(i++ % held.size(), new byte[1000]);
    }

    /** Holds it through a collection that the program has not caused, and then lets go. */
    static void lend(int mebibytes) throws InterruptedException {
        take("untouched", mebibytes);
        System.gc();
        WeakReference<Object> witness = new WeakReference<>(new Object());
        System.out.println("held");
        while (witness.get() != null) Thread.sleep(10);
        held = null;
        System.out.println("dropped");
        Thread.sleep(Long.MAX_VALUE);
    }

    /** Tries again after each refusal. */
    static void startThreads(int count) throws InterruptedException {
        while (count > 0) {
            Thread thread = new Thread(() -> { while (true) LockSupport.park(); });
            thread.setDaemon(true);
            try {
                thread.start();
                count--;
            } catch (OutOfMemoryError e) {
                Thread.sleep(100);
            }
        }
    }

    /** Makes only garbage, which widens its nursery, until the file exists. Then it leaks. */
    static void turn(String[] args, int mebibytes) throws InterruptedException {
        File signal = new File(args[2]);
        held.add(null);
        for (int i = 0; i <= 400 || !signal.exists(); i++) {
            if (i == 400) System.err.println("busy");
            for (int j = 0; j < 1024; j++) held.set(0, new byte[1000]);
        }
        leak(args, mebibytes);
    }

    /** Leaves pipes open until it is refused, and then closes each one that it opens. */
    static void pipes(int count) throws IOException {
        List<Pipe> open = new ArrayList<>();
        try {
            while (open.size() < count) open.add(Pipe.open());
        } catch (IOException e) {
            while (open.size() > 100) close(open.remove(open.size() - 1));
            for (int i = 0; i < count; i++) close(Pipe.open());
            System.out.println(e.getMessage());
        }
    }

    static void close(Pipe pipe) throws IOException {
        pipe.sink().close();
        pipe.source().close();
    }

    static int descend(int frames) {
        return frames == 0 ? 0 : descend(frames - 1) + 1;
    }

    /** Tries again after each refusal, on a stack with room for so many frames. */
    static void recurse(int frames) {
        new Thread(null, () -> {
            for (;; LockSupport.parkNanos(100_000_000)) {
                try {
                    descend(frames);
                    return;
                } catch (StackOverflowError e) {
                    System.out.println("refused");
                }
            }
        }, "deep", 128 << 20).start();
    }

    public static void main(String[] args) throws Exception {
        System.out.flush();
        int amount = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "lend" -> lend(amount);
            case "turn" -> turn(args, amount);
            case "pipes" -> pipes(amount);
            case "threads" -> startThreads(amount);
            case "frames" -> recurse(amount);
            default -> leak(args, amount);
        }
    }

    static void leak(String[] args, int mebibytes) throws InterruptedException {
        boolean isRefused = false;
        while (args.length > 2 && !args[0].equals("steady") && !new File(args[2]).exists()) Thread.sleep(5);
        try {
            take(args[0], mebibytes);
        } catch (OutOfMemoryError e) {
            isRefused = true;
        }
        if (args[0].equals("drop")) held = null;
        System.out.println(isRefused ? "refused" : "done");
        if (!args[0].equals("steady")) Thread.sleep(Long.MAX_VALUE);
        churn(new File(args[2]));
    }
}
