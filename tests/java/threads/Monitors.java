// modes: every verify deopt
// tags: sanitize
import static support.Show.*;

import support.Await;

/** Mutual exclusion, re-entry and release, and an object's hash through all of them. */
public class Monitors {
    static long byClass;
    long byInstance;

    static synchronized void countByClass() {
        byClass++;
    }

    synchronized void countByInstance() {
        byInstance++;
    }

    synchronized int reenter(int depth) throws InterruptedException {
        if (depth == 0) {
            wait(1);
            return 0;
        }
        return reenter(depth - 1) + (Thread.holdsLock(this) ? 1 : 0);
    }

    synchronized void fail() {
        throw new IllegalStateException("while locked");
    }

    static int lockMany(int count) {
        Object lock = new Object();
        synchronized (lock) {
            if (count == 0) {
                System.gc();
                return 0;
            }
            return lockMany(count - 1) + (Thread.holdsLock(lock) ? 1 : 0);
        }
    }

    public static void main(String[] args) throws Exception {
        Monitors shared = new Monitors();
        long[] byBlock = {0};
        Await.together(4, () -> {
            for (int i = 0; i < 50_000; i++) {
                countByClass();
                shared.countByInstance();
                synchronized (byBlock) {
                    byBlock[0] += new int[i % 16].length >= 0 ? 1 : 0;
                }
            }
        });
        print("counts", byClass, shared.byInstance, byBlock);
        print("re-entered", new Monitors().reenter(1000));
        print("held at once", lockMany(1000));
        attempt("exception", shared::fail);
        print("released by it", !Thread.holdsLock(shared));
        thrownBy("holdsLock(null)", () -> Thread.holdsLock(null));

        for (boolean hashFirst : new boolean[] {true, false}) {
            Object lock = new Object();
            int hash = hashFirst ? lock.hashCode() : 0;
            Thread rival;
            synchronized (lock) {
                hash = hashFirst ? hash : lock.hashCode();
                rival = Await.start("rival", () -> {
                    synchronized (lock) {
                        print("rival entered", Thread.holdsLock(lock));
                    }
                });
                print("rival", Await.state(rival, Thread.State.BLOCKED));
                System.gc();
                print("hash while contended", lock.hashCode() == hash);
            }
            rival.join();
            System.gc();
            print("hash afterwards", lock.hashCode() == hash);
        }

        synchronized (byBlock) {
            print("a clone is not locked", !Thread.holdsLock(byBlock.clone()));
        }
        synchronized (String.class) {
            synchronized ("main") {
                print("objects from boot", Thread.holdsLock(String.class), Thread.holdsLock("main"));
            }
        }
    }
}
