// status: 44
// modes: every
// tags: sanitize
import java.util.concurrent.locks.LockSupport;
import support.Await;

/** System.exit, from any thread, ends threads that spin, block or would catch anything. */
public class ExitStatus {
    static class Stuck {
        static {
            Await.sleep(Long.MAX_VALUE);
        }
    }

    static void stubbornly(support.Show.Action action) {
        Await.start("stubborn", () -> {
            while (true) {
                try {
                    action.run();
                } catch (Throwable thrown) {
                    System.out.println("caught " + thrown);
                }
            }
        });
    }

    static synchronized void holdForEver() {
        while (true) {}
    }

    public static void main(String[] args) throws Exception {
        stubbornly(ExitStatus::holdForEver);
        stubbornly(ExitStatus::holdForEver);
        stubbornly(Stuck::new);
        stubbornly(Stuck::new);
        stubbornly(LockSupport::park);
        stubbornly(() -> Thread.currentThread().join());
        Thread.sleep(50);
        try {
            Await.start("exiting", () -> {
                System.out.println("exiting");
                System.exit(300);
            }).join();
        } finally {
            System.out.println("finally must not run");
        }
    }
}
