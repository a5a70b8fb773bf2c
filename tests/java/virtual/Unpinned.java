// releases: 25
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// modes: every comp deopt
import static support.Show.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import support.Await;

/** With one carrier, all of this would hang if a monitor kept a thread on it. */
public class Unpinned {
    static final int THREADS = 2000;
    static int passed;
    static boolean isOpen;

    static List<Thread> startAll(java.util.function.IntFunction<Action> actions, Thread.State state) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            Action action = actions.apply(i);
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    action.run();
                } catch (Throwable thrown) {
                    print("thrown", thrown);
                }
            }));
        }
        threads.forEach(thread -> Await.state(thread, state));
        return threads;
    }

    static void joinAll(String label, List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
        print(label, passed);
    }

    static synchronized void pass() {
        passed++;
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        List<Thread> threads = startAll(i -> () -> {
            Object own = new Object();
            synchronized (own) {
                latch.await();
                passed += Thread.holdsLock(own) ? 1 : 0;
            }
        }, Thread.State.WAITING);
        latch.countDown();
        joinAll("parked with a monitor", threads);

        synchronized (Unpinned.class) {
            threads = startAll(i -> Unpinned::pass, Thread.State.BLOCKED);
        }
        joinAll("blocked", threads);

        Object[] locks = new Object[THREADS / 2];
        java.util.Arrays.setAll(locks, i -> new Object());
        threads = startAll(i -> () -> {
            synchronized (locks[i / 2]) {
                while (!isOpen) {
                    locks[i / 2].wait();
                }
                pass();
            }
        }, Thread.State.WAITING);
        System.gc();
        isOpen = true;
        for (Object lock : locks) {
            synchronized (lock) {
                lock.notify();
                lock.notify();
            }
        }
        joinAll("waited", threads);
    }
}
