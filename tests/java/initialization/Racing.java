// modes: every
// tags: sanitize
import static support.Show.*;

import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;

/** Threads that need a class wait for the one thread that initialises it. */
public class Racing {
    static final AtomicInteger RUNS = new AtomicInteger();
    static final CountDownLatch INSIDE = new CountDownLatch(1);
    static final CountDownLatch BOTH_INSIDE = new CountDownLatch(2);
    static volatile boolean release;

    static class Slow {
        static int value;

        static {
            RUNS.incrementAndGet();
            Await.sleep(100);
            value = 42;
        }
    }

    static class Failing {
        static {
            RUNS.incrementAndGet();
            Await.sleep(100);
            Integer.parseInt("fails");
        }
    }

    static class Held {
        static int value = 1;

        static {
            readHeld();
            INSIDE.countDown();
            Await.until(() -> Racing.release);
            value = 2;
        }
    }

    static class Egg {
        static {
            meet();
            new Hen();
        }
    }

    static class Hen {
        static {
            meet();
            new Egg();
        }
    }

    static int readHeld() {
        return Held.value;
    }

    static void meet() {
        BOTH_INSIDE.countDown();
        Await.until(() -> BOTH_INSIDE.getCount() == 0);
    }

    static void race(String label, Value use) throws Exception {
        CyclicBarrier start = new CyclicBarrier(10);
        Queue<String> outcomes = new ConcurrentLinkedQueue<>();
        Await.together(10, () -> {
            start.await();
            try {
                outcomes.add(String.valueOf(use.get()));
            } catch (LinkageError e) {
                outcomes.add(e.getClass().getName());
            }
        });
        print(label, "runs", RUNS.getAndSet(0), outcomes.size(), new TreeSet<>(outcomes));
    }

    public static void main(String[] args) throws Exception {
        race("ten threads", () -> Slow.value);
        race("ten threads and a failure", () -> new Failing());

        Await.start("initialiser", Racing::readHeld);
        INSIDE.await();
        Thread waiter = Await.start("waiter", () ->
                print("a site that the initialiser has used still waits", readHeld(), Thread.interrupted()));
        Thread.sleep(50);
        waiter.interrupt();
        System.gc();
        synchronized (Held.class) {
            print("the class's monitor is free meanwhile", waiter.isAlive(), waiter.getState());
        }
        release = true;
        waiter.join();

        Thread egg = Await.start("egg", () -> new Egg()), hen = Await.start("hen", () -> new Hen());
        BOTH_INSIDE.await();
        egg.join(200);
        print("a cycle across threads deadlocks", egg.isAlive(), hen.isAlive());
        System.exit(0);
    }
}
