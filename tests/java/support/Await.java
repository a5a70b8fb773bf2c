package support;

import java.util.function.BooleanSupplier;

/** Waits for what another thread or the collector will do, so that no test relies on a delay. */
public final class Await {
    private static final long PATIENCE_NANOS = 60_000_000_000L;

    private Await() {}

    /** Returns true once the condition holds, or false if it never comes to. */
    public static boolean until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                return false;
            }
            sleep(1);
        }
        return true;
    }

    /** As {@link #until}, collecting garbage between tries. */
    public static boolean collected(BooleanSupplier condition) {
        return until(() -> {
            System.gc();
            return condition.getAsBoolean();
        });
    }

    /** Waits for the thread to reach the state, and returns the state that it is in. */
    public static Thread.State state(Thread thread, Thread.State state) {
        return until(() -> thread.getState() == state) ? state : thread.getState();
    }

    /** Starts a thread that prints whatever the action throws. */
    public static Thread start(String name, Show.Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                Show.print(name, "threw", Show.describe(thrown));
            }
        }, name);
        thread.start();
        return thread;
    }

    /** Runs the action on several threads at once, and waits for them all. */
    public static void together(int count, Show.Action action) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = start("worker", action);
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void sleep(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
