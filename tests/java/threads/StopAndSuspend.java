// releases: 17
import static support.Show.*;

import support.Await;

/** Thread.stop, suspend and resume, which are deprecated but work in Java 17. */
public class StopAndSuspend {
    static final Object LOCK = new Object();
    static volatile long progress;

    static void spin() {
        synchronized (LOCK) {
            try {
                while (true) {
                    progress++;
                }
            } finally {
                print("finally ran");
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread spinner = Await.start("spinner", StopAndSuspend::spin);
        Await.until(() -> progress > 0);
        spinner.suspend();
        long frozen = progress;
        System.gc();
        Thread.sleep(30);
        print("suspended", progress == frozen,
                java.lang.management.ManagementFactory.getThreadMXBean().getThreadInfo(spinner.getId()).isSuspended());
        spinner.resume();
        print("resumed", Await.until(() -> progress > frozen));
        spinner.stop();
        spinner.join();
        synchronized (LOCK) {
            print("its lock was released");
        }

        Thread sleeper = Await.start("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
        Await.state(sleeper, Thread.State.TIMED_WAITING);
        sleeper.stop();
        sleeper.join();
        attempt("stopping oneself", Thread.currentThread()::stop);
    }
}
