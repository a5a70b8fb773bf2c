package support;

/** Shows how a call that blocks is ended by another thread. */
public final class Blocked {
    public interface Ending {
        void end(Thread blocked) throws Exception;
    }

    private Blocked() {}

    /**
     * Starts the call, and collects while it is in a native method. Then ends it, and prints its outcome.
     */
    public static void until(String label, Show.Value call, Ending ending) throws Exception {
        Thread thread = new Thread(() -> Show.show(label, call));
        thread.start();
        awaitNative(thread);
        System.gc();
        ending.end(thread);
        thread.join();
    }

    /** Waits until the thread has stayed in one native method for a while. */
    public static void awaitNative(Thread thread) throws InterruptedException {
        StackTraceElement last = null;
        for (int same = 0; same < 5 && thread.isAlive(); Thread.sleep(10)) {
            StackTraceElement[] stack = thread.getStackTrace();
            StackTraceElement top = stack.length > 0 && stack[0].isNativeMethod() ? stack[0] : null;
            same = top != null && top.equals(last) ? same + 1 : 0;
            last = top;
        }
    }
}
