import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Leaves pairs of threads deadlocked on monitors, on locks and on initialisers, and one waiting. */
public class Deadlocks {
    private static final CountDownLatch HOLDING = new CountDownLatch(6);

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

    private static void meet() {
        HOLDING.countDown();
        try {
            HOLDING.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void enter(Object first, Object second) {
        synchronized (first) {
            meet();
            synchronized (second) {
                throw new IllegalStateException("no deadlock");
            }
        }
    }

    private static void lock(Lock first, Lock second) {
        first.lock();
        meet();
        second.lock();
    }

    public static void main(String[] args) throws InterruptedException {
        Lock one = new ReentrantLock(), other = new ReentrantLock();
        new Thread(() -> enter(String.class, Integer.class), "monitor-1").start();
        new Thread(() -> enter(Integer.class, String.class), "monitor-2").start();
        new Thread(() -> lock(one, other), "lock-1").start();
        new Thread(() -> lock(other, one), "lock-2").start();
        new Thread(() -> new Left(), "init-1").start();
        new Thread(() -> new Right(), "init-2").start();
        HOLDING.await();
        synchronized (String.class) {
            throw new IllegalStateException("no deadlock");
        }
    }
}
