import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Uses memory in the way that args[0] names, up to args[1] MiB or threads. Most ways then print how that went and idle. */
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

    public static void main(String[] args) throws Exception {
        System.out.flush();
        if (args[0].equals("lend")) lend(Integer.parseInt(args[1]));
        if (args[0].equals("threads")) {
            startThreads(Integer.parseInt(args[1]));
            return;
        }
        boolean isRefused = false;
        try {
            take(args[0], Integer.parseInt(args[1]));
        } catch (OutOfMemoryError e) {
            isRefused = true;
        }
        if (args[0].equals("drop")) held = null;
        System.out.println(isRefused ? "refused" : "done");
        if (!args[0].equals("steady")) Thread.sleep(Long.MAX_VALUE);
        churn(new File(args[2]));
    }
}
