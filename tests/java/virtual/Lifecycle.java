// releases: 21 25
// modes: every comp deopt
import static support.Show.*;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import support.Await;

/** Virtual threads start, wait, are interrupted and end, and others can see where they are. */
public class Lifecycle {
    static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();
    static volatile boolean isSpinning;

    static String methods(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList().toString();
    }

    static void parkHere() {
        LockSupport.park();
        print("own trace", methods(new Throwable().getStackTrace()));
        print("own walk", StackWalker.getInstance().walk(frames -> frames.map(f -> f.getMethodName()).toList()).toString());
    }

    static void spinHere() {
        Thread.yield();
        for (isSpinning = true; isSpinning;) {
            continue;
        }
    }

    public static void main(String[] args) throws Exception {
        Thread parked = Thread.ofVirtual().name("parked").unstarted(Lifecycle::parkHere);
        print("new", parked.getState(), parked.isVirtual(), parked.isDaemon(), parked.getClass().getSimpleName());
        parked.start();
        print("parked", Await.state(parked, Thread.State.WAITING), methods(parked.getStackTrace()));
        print("listed", Thread.getAllStackTraces().containsKey(parked));
        LockSupport.unpark(parked);
        parked.join();
        print("ended", parked.getState(), parked.getStackTrace().length);

        Thread spinning = Thread.startVirtualThread(Lifecycle::spinHere);
        Await.until(() -> isSpinning);
        print("mounted", spinning.getState(), methods(spinning.getStackTrace()));
        isSpinning = false;
        spinning.join();

        Thread sleeper = Thread.startVirtualThread(() -> attempt("sleep", () -> Thread.sleep(Duration.ofDays(1))));
        Await.state(sleeper, Thread.State.TIMED_WAITING);
        sleeper.interrupt();
        sleeper.join();

        Thread.ofVirtual().uncaughtExceptionHandler((thread, thrown) -> print("uncaught", thread.isVirtual(), thrown))
                .start(() -> {
                    Thread.yield();
                    throw new IllegalStateException("after a yield");
                }).join();

        AtomicLong sum = new AtomicLong();
        CountDownLatch started = new CountDownLatch(5000);
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 5000; i++) {
                int number = i;
                executor.submit(() -> {
                    Thread self = Thread.currentThread();
                    LOCAL.set(number);
                    started.countDown();
                    started.await();
                    Thread.sleep(1);
                    return sum.addAndGet(self == Thread.currentThread() ? LOCAL.get() : -1);
                });
            }
            SynchronousQueue<Integer> queue = new SynchronousQueue<>();
            Future<Long> taken = executor.submit(() -> {
                long total = 0;
                for (int i = 0; i < 20_000; i++) {
                    total = 31 * total + queue.take();
                }
                return total;
            });
            executor.submit(() -> {
                for (int i = 0; i < 20_000; i++) {
                    queue.put(i);
                }
                return null;
            });
            print("handed over", taken.get());
        }
        print("locals", sum.get());
    }
}
