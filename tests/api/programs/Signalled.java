import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** Deadlocks with a thread that it has signalled, which java's bean does not see. */
public class Signalled {
    public static void main(String[] args) {
        ReentrantLock outer = new ReentrantLock(), inner = new ReentrantLock();
        Condition condition = inner.newCondition();
        Thread waiter = new Thread(() -> {
            outer.lock();
            inner.lock();
            condition.awaitUninterruptibly();
        });
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
        inner.lock();
        condition.signal();
        Thread main = Thread.currentThread();
        new Thread(() -> {
            while (main.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
            System.out.println(ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null);
        }).start();
        outer.lock();
    }
}
