package guards;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Objects;

/** Checks, for the driver and for the programs that it hosts. One that fails ends the program. */
final class Expect {
    interface Action {
        void run() throws Exception;
    }

    private Expect() {}

    static void that(boolean condition, String claim) {
        if (!condition) {
            throw new AssertionError("not so: " + claim);
        }
    }

    static void equal(Object actual, Object expected) {
        that(Objects.equals(actual, expected), actual + " is " + expected);
    }

    static void failure(String label, String message, Action action) throws Exception {
        try {
            action.run();
        } catch (IOException e) {
            String text = e instanceof AccessDeniedException ? "Permission denied" : e.toString();
            that(text.contains(message), label + " fails with " + message + ", and not " + e);
            return;
        }
        throw new AssertionError(label + " succeeded");
    }

    static void denied(String label, Action action) throws Exception {
        failure(label, "Permission denied", action);
    }
}
