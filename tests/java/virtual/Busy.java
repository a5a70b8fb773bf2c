// releases: 21 25
// modes: every verify comp deopt
import static support.Show.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import support.Await;

/** Threads that switch many times between two collections keep the objects that only their frames hold. */
public class Busy {
    static final int THREADS = 4, ROUNDS = 60_000, ROUNDS_PER_LOOK = 2_000;

    static final Semaphore done = new Semaphore(0);
    static volatile Object garbage;

    record Link(int number, Link next) {
    }

    static int await(Semaphore turn, Link held, int depth) {
        Link own = new Link(depth, held);
        garbage = own;
        garbage = null;
        if (depth == 0) {
            done.release();
            turn.acquireUninterruptibly();
            return own.next().number();
        }
        return await(turn, own, depth - 1) + own.next().number();
    }

    static long work(Semaphore turn, int depth) {
        long total = 0;
        for (int round = 0; round < ROUNDS; round++) {
            total = 31 * total + await(turn, new Link(round, null), depth);
        }
        return total;
    }

    static long ownFrames(Thread thread) {
        Await.state(thread, Thread.State.WAITING);
        return Arrays.stream(thread.getStackTrace()).filter(frame -> frame.getClassName().equals("Busy")).count();
    }

    /** A look at the stacks comes before or after the objects have moved. */
    static long disturb(List<Thread> threads, int look) {
        if (look % 3 == 1) {
            System.gc();
        }
        long frames = threads.stream().mapToLong(Busy::ownFrames).sum();
        for (int i = 0; look % 3 == 2 && i < 2_000; i++) {
            garbage = new byte[4096];
        }
        return frames;
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        List<Semaphore> turns = new ArrayList<>();
        long[] totals = new long[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int index = i;
            Semaphore turn = new Semaphore(0);
            turns.add(turn);
            threads.add(Thread.startVirtualThread(() -> totals[index] = work(turn, 2 * index)));
        }
        long[] frames = {0};
        Thread.startVirtualThread(() -> {
            for (int round = 1; round <= ROUNDS; round++) {
                done.acquireUninterruptibly(THREADS);
                if (round % ROUNDS_PER_LOOK == 0) {
                    frames[0] += disturb(threads, round / ROUNDS_PER_LOOK);
                }
                turns.forEach(Semaphore::release);
            }
        }).join();
        for (Thread thread : threads) {
            thread.join();
        }
        print("frames", frames[0]);
        print("totals", Arrays.toString(totals));
    }
}
