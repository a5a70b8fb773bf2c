// options: -Djdk.attach.allowAttachSelf
// modes: int comp deopt every
// tags: sanitize
import static kit.Edit.*;
import static support.Show.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import kit.Agent;
import support.Warm;

/**
 * Threads that are in compiled code, with the old method inlined, call the new one as soon as the redefinition has
 * returned. The first comes with the agent itself, long after the code was compiled.
 */
public class HotCode {
    static final int FIRST = 1_000_000;

    static class Target implements IntSupplier {
        static int direct() {
            return FIRST;
        }

        @Override
        public int getAsInt() {
            return FIRST;
        }
    }

    record Box(int value, Object other) {}

    static final IntSupplier[] SUPPLIERS = {new Target(), new Target() {}, new Target() {}, new Target() {}};
    static final Object LOCK = new Object();
    static final AtomicInteger stale = new AtomicInteger();
    static final AtomicInteger laps = new AtomicInteger();
    static final Semaphore go = new Semaphore(0);
    static final Semaphore done = new Semaphore(0);
    static volatile int least = FIRST;
    static volatile boolean isOver;
    static Object sink;

    /** Without a branch, which would leave compiled code by itself when it was first taken. */
    static int behind(int expected, int seen) {
        return seen - expected >>> 31;
    }

    static int spin() {
        int count = 0;
        while (!isOver) {
            count += behind(least, Target.direct());
        }
        return count;
    }

    static int dispatch() {
        int count = 0;
        for (int i = 0; !isOver; i++) {
            count += behind(least, SUPPLIERS[i & 3].getAsInt());
        }
        return count;
    }

    static int allocate() {
        int count = 0;
        while (!isOver) {
            sink = new int[100];
            count += behind(least, Target.direct());
        }
        return count;
    }

    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + descend(depth - 1) + behind(least, Target.direct());
    }

    static int recurse() {
        int count = 0;
        while (!isOver) {
            count += descend(12);
        }
        return count;
    }

    static synchronized long awaitTurn(long passed) {
        go.acquireUninterruptibly();
        return passed;
    }

    /** Waits in a call and for a lock, with an object that need not exist and values of both widths. */
    static int waitAndCall() {
        int count = 0;
        for (long lap = 1L << 40; !isOver; lap++) {
            Box box = new Box((int) lap, LOCK);
            count += awaitTurn(lap) == lap ? behind(least, Target.direct()) : 1;
            synchronized (LOCK) {
                count += behind(least, Target.direct()) + (box.value() - (int) lap) + (box.other() == LOCK ? 0 : 1);
            }
            done.release();
        }
        return count;
    }

    static void lap() {
        go.release();
        done.acquireUninterruptibly();
    }

    static void redefine(int value) throws Exception {
        Agent.redefine(Target.class, replace(bytesOf(Target.class), FIRST, value));
        least = value;
    }

    static Thread start(IntSupplier body) {
        Thread thread = new Thread(() -> {
            stale.addAndGet(body.getAsInt());
            laps.incrementAndGet();
        });
        thread.start();
        return thread;
    }

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    public static void main(String[] args) throws Exception {
        Thread waiter = start(HotCode::waitAndCall);
        Warm.up(i -> lap());
        List<Thread> threads = new ArrayList<>(List.of(waiter));
        for (IntSupplier body : List.<IntSupplier>of(HotCode::spin, HotCode::dispatch, HotCode::allocate, HotCode::recurse)) {
            threads.add(start(body));
        }
        Thread.sleep(100);
        Agent.attach();
        for (int round = 1; round <= 6; round++) {
            if (round % 2 == 1) {
                awaitState(waiter, Thread.State.WAITING);
                redefine(FIRST + round);
                lap();
            } else {
                synchronized (LOCK) {
                    go.release();
                    awaitState(waiter, Thread.State.BLOCKED);
                    redefine(FIRST + round);
                }
                done.acquire();
            }
            print("round", round, Target.direct() - FIRST, SUPPLIERS[round & 3].getAsInt() - FIRST);
            Thread.sleep(30);
        }
        isOver = true;
        go.release();
        for (Thread thread : threads) {
            thread.join();
        }
        print("threads that ended", laps.get());
        print("calls to old code", stale.get());
    }
}
