// releases: 21 25
// modes: every comp deopt
import static support.Show.*;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import support.Await;

/** Virtual and platform threads contend for the same monitors, and wait in them. */
public class Monitors {
    static final Object LOCK = new Object();
    static final Queue<Integer> QUEUE = new ArrayDeque<>();
    static long count;
    static long taken;

    static synchronized void add(int turn) {
        long before = count;
        synchronized (Monitors.class) {
            if (turn % 16 == 0) {
                Thread.yield();
            }
        }
        count = before + 1;
    }

    static synchronized native void unbound();

    static void put(int value) throws InterruptedException {
        synchronized (QUEUE) {
            while (QUEUE.size() == 2) {
                QUEUE.wait();
            }
            QUEUE.add(value);
            QUEUE.notifyAll();
        }
    }

    static void take() throws InterruptedException {
        synchronized (QUEUE) {
            while (QUEUE.isEmpty()) {
                QUEUE.wait(1);
            }
            taken += QUEUE.remove();
            QUEUE.notifyAll();
        }
    }

    static Thread start(boolean isVirtual, Action action) {
        return (isVirtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                print("thrown", thrown, Thread.currentThread().isInterrupted());
            }
        });
    }

    static void await(long millis) throws InterruptedException {
        synchronized (LOCK) {
            synchronized (LOCK) {
                try {
                    LOCK.wait(millis);
                } finally {
                    print("back", Thread.holdsLock(LOCK));
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            boolean puts = i % 2 == 0;
            threads.add(start(i >= 4, () -> {
                for (int turn = 0; turn < 500; turn++) {
                    add(turn);
                }
            }));
            threads.add(start(i >= 2, () -> {
                for (int turn = 0; turn < 100; turn++) {
                    if (puts) {
                        put(turn);
                    } else {
                        take();
                    }
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        print("counted", count, taken);

        Thread waiter = start(true, () -> await(0));
        print("waits", Await.state(waiter, Thread.State.WAITING), waiter.getStackTrace()[0].getMethodName());
        synchronized (LOCK) {
            LOCK.notify();
            print("notified", Await.state(waiter, Thread.State.BLOCKED));
        }
        waiter.join();

        waiter = start(true, () -> await(1_000_000));
        print("waits", Await.state(waiter, Thread.State.TIMED_WAITING));
        synchronized (LOCK) {
            waiter.interrupt();
            print("interrupted", Await.state(waiter, Thread.State.BLOCKED));
        }
        waiter.join();
        start(true, () -> await(5)).join();
        start(true, LOCK::wait).join();

        synchronized (LOCK) {
            waiter = start(true, () -> await(1));
            print("enters", Await.state(waiter, Thread.State.BLOCKED), waiter.getStackTrace()[0].getMethodName());
        }
        waiter.join();

        synchronized (Monitors.class) {
            waiter = Thread.startVirtualThread(() -> thrownBy("native", Monitors::unbound));
            Await.state(waiter, Thread.State.BLOCKED);
            waiter.interrupt();
        }
        waiter.join();
    }
}
