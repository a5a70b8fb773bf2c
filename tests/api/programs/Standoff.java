import java.io.File;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Long waits for locks: a queue behind a sleeper, or a circle that is broken once a file exists. */
public class Standoff {
    private static final CountDownLatch HOLDING = new CountDownLatch(2);

    private static Thread contend(Lock first, Lock second) {
        Thread thread = new Thread(() -> {
            first.lock();
            try {
                HOLDING.countDown();
                HOLDING.await();
                second.lockInterruptibly();
            } catch (InterruptedException e) {
                System.out.println("interrupted");
            } finally {
                first.unlock();
            }
        });
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Lock one = new ReentrantLock(), other = new ReentrantLock();
        if (args[0].equals("queue")) {
            one.lock();
            new Thread(one::lock).start();
            new Thread(one::lock).start();
        } else {
            Thread left = contend(one, other), right = contend(other, one);
            while (!new File(args[1]).exists()) {
                Thread.sleep(10);
            }
            left.interrupt();
            left.join();
            right.join();
        }
        System.out.println("free");
        Thread.sleep(Long.MAX_VALUE);
    }
}
