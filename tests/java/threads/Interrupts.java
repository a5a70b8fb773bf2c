// modes: every
// tags: sanitize
import static support.Show.*;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import support.Await;

/** Each way to block, interrupted beforehand and meanwhile. */
public class Interrupts {
    static final Object LOCK = new Object();

    static void check(String label, Thread.State state, Action block) throws Exception {
        Await.start(label, () -> {
            Thread.currentThread().interrupt();
            attempt(label + ", interrupted before", block);
            print("  flag", Thread.interrupted());
        }).join();

        Thread thread = Await.start(label, () -> {
            attempt(label + ", interrupted meanwhile", block);
            print("  flag", Thread.interrupted());
        });
        print(label, Await.state(thread, state));
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        check("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        check("join", Thread.State.WAITING, main::join);
        check("queue", Thread.State.WAITING, new LinkedBlockingQueue<>()::take);
        check("wait", Thread.State.WAITING, () -> {
            synchronized (LOCK) {
                try {
                    LOCK.wait();
                } finally {
                    print("  holds the lock again", Thread.holdsLock(LOCK));
                }
            }
        });
        check("park", Thread.State.WAITING, () -> {
            do {
                LockSupport.park();
            } while (!Thread.currentThread().isInterrupted());
        });

        Thread entering;
        synchronized (LOCK) {
            entering = Await.start("entering", () -> {
                synchronized (LOCK) {
                    print("entered with the flag set", Thread.interrupted());
                }
            });
            Await.state(entering, Thread.State.BLOCKED);
            entering.interrupt();
            Thread.sleep(20);
            print("entering a monitor is not interrupted", entering.getState());
        }
        entering.join();

        Thread unstarted = new Thread(() -> attempt("flag set before start", () -> Thread.sleep(5000)));
        unstarted.interrupt();
        unstarted.start();
        unstarted.join();
        unstarted.interrupt();
        print("after the end", unstarted.isInterrupted());

        main.interrupt();
        attempt("sleep(0)", () -> Thread.sleep(0));
        attempt("a used interrupt does not linger", () -> Thread.sleep(5));
    }
}
