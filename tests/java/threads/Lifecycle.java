// modes: every verify
// tags: sanitize slice
import static support.Show.*;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;

/** A thread's attributes and states, from before it starts until after it ends. */
public class Lifecycle {
    /** Ids depend on how many threads the VM has started for itself. */
    static String withoutId(Thread thread) {
        return thread.toString().replaceFirst("#\\d+", "#");
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        print("main", main, main.getId(), main.isDaemon(), main.isAlive(), main.getState(),
                main.getThreadGroup().getParent(), Thread.activeCount(),
                main.getContextClassLoader() == ClassLoader.getSystemClassLoader());

        InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
        ThreadLocal<String> own = new ThreadLocal<>();
        inherited.set("inherited");
        own.set("own");
        CountDownLatch finish = new CountDownLatch(1);
        Thread thread = new Thread(() -> attempt("body", () -> {
            finish.await();
            print("inside", withoutId(Thread.currentThread()), inherited.get(), own.get());
        }));
        print("new", withoutId(thread), thread.getState(), thread.isAlive(), thread.getStackTrace());
        attempt("join before start", thread::join);
        thread.start();
        print("started", thread.isAlive(), Await.state(thread, Thread.State.WAITING));
        attempt("second start", thread::start);
        attempt("daemon too late", () -> thread.setDaemon(true));
        thread.setName("renamed, with a name much longer than the kernel keeps: 한글");
        thread.setPriority(Thread.MAX_PRIORITY);
        thread.join(10);
        print("after a timed join", thread.isAlive(), Thread.activeCount());
        finish.countDown();
        thread.join();
        print("ended", thread.getState(), thread.isAlive(), thread.getThreadGroup(),
                thread.getStackTrace(), Thread.activeCount());
        attempt("restart", thread::start);

        long start = System.nanoTime();
        Thread.sleep(30);
        Thread.sleep(0);
        Thread.yield();
        print("slept long enough", System.nanoTime() - start >= 30_000_000);

        AtomicInteger ran = new AtomicInteger();
        for (int i = 0; i < 20; i++) {
            Await.together(25, () -> Await.start("grandchild", ran::incrementAndGet).join());
        }
        print("short threads", ran);
    }
}
