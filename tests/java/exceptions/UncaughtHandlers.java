// status: 1
// compare: stderr
import static support.Show.print;

/** The thread's handler, then its group's, then the default one; and a handler that fails too. */
public class UncaughtHandlers {
    static void fail() {
        throw new IllegalStateException("failed");
    }

    static void run(ThreadGroup group, Thread.UncaughtExceptionHandler handler) throws Exception {
        Thread thread = new Thread(group, UncaughtHandlers::fail, "worker");
        thread.setUncaughtExceptionHandler(handler);
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((t, e) -> print("default", t.getName(), e));
        ThreadGroup group = new ThreadGroup("group") {
            @Override
            public void uncaughtException(Thread t, Throwable e) {
                print("group", t.getName(), e);
            }
        };
        run(group, (t, e) -> print("own", t == Thread.currentThread(), t.isAlive(), e));
        run(group, null);
        run(null, null);
        run(null, (t, e) -> fail());
        fail();
    }
}
