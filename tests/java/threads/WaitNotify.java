// modes: every verify
// tags: sanitize
import static support.Show.*;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import support.Await;

/** Object.wait, notify and notifyAll. */
public class WaitNotify {
    static final Object LOCK = new Object();
    static volatile int woken;

    public static void main(String[] args) throws Exception {
        attempt("wait without the lock", LOCK::wait);
        attempt("notify without the lock", LOCK::notify);
        attempt("notifyAll without the lock", LOCK::notifyAll);
        synchronized (LOCK) {
            Await.start("stranger", () -> LOCK.wait(1)).join();
            attempt("negative timeout", () -> LOCK.wait(-1));
            LOCK.notify();
            long start = System.nanoTime();
            LOCK.wait(30);
            print("an earlier notify is lost", System.nanoTime() - start >= 29_000_000);
        }
        oneThenAll();
        boundedBuffer();
    }

    static void oneThenAll() throws Exception {
        Thread[] waiters = new Thread[4];
        for (int i = 0; i < waiters.length; i++) {
            long timeout = i % 2 == 0 ? 0 : Long.MAX_VALUE;
            waiters[i] = Await.start("waiter", () -> {
                synchronized (LOCK) {
                    LOCK.wait(timeout);
                    woken++;
                }
            });
            print("waiter", Await.state(waiters[i],
                    timeout == 0 ? Thread.State.WAITING : Thread.State.TIMED_WAITING));
        }
        System.gc();
        synchronized (LOCK) {
            LOCK.notify();
            Thread.sleep(20);
            print("woken while the notifier holds the lock", woken);
        }
        Await.until(() -> woken > 0);
        Thread.sleep(20);
        synchronized (LOCK) {
            print("after notify", woken);
            LOCK.notifyAll();
            print("a notified thread", Await.state(waiters[3], Thread.State.BLOCKED));
        }
        for (Thread waiter : waiters) {
            waiter.join();
        }
        print("after notifyAll", woken);
    }

    static void boundedBuffer() throws Exception {
        Queue<Integer> buffer = new ArrayDeque<>();
        AtomicLong sum = new AtomicLong();
        Thread consumers = Await.start("consumers", () -> Await.together(3, () -> {
            for (int i = 0; i < 2000; i++) {
                synchronized (buffer) {
                    while (buffer.isEmpty()) {
                        buffer.wait();
                    }
                    sum.addAndGet(buffer.remove());
                    buffer.notifyAll();
                }
            }
        }));
        Await.together(2, () -> {
            for (int i = 0; i < 3000; i++) {
                synchronized (buffer) {
                    while (buffer.size() == 4) {
                        buffer.wait();
                    }
                    buffer.add(i);
                    buffer.notifyAll();
                }
            }
        });
        consumers.join();
        print("passed through a buffer", sum);
    }
}
