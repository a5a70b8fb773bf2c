package support;

import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Makes code hot. No test can tell whether it was then compiled; the mode comp makes sure. */
public final class Warm {
    private Warm() {}

    /** Calls often, with pauses in which a compiler in the background can catch up. */
    public static void up(IntConsumer call) {
        for (int i = 0; i < 24_000; i++) {
            call.accept(i);
            if (i % 4000 == 3999) {
                LockSupport.parkNanos(5_000_000);
            }
        }
    }
}
