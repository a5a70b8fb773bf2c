// releases: 21
// preview: 21
// modes: every comp
import static support.Show.*;

import java.util.concurrent.StructuredTaskScope;
import java.util.function.Supplier;

/** Scoped values reach the subtasks of a scope, and a failure cancels the others. */
public class Scopes21 {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static int sum(int depth) throws Exception {
        Thread.yield();
        if (depth == 7) {
            return DEPTH.get();
        }
        try (var scope = new StructuredTaskScope.ShutdownOnFailure()) {
            Supplier<Integer> left = scope.fork(() -> ScopedValue.where(DEPTH, DEPTH.get() + 1).call(() -> sum(depth + 1)));
            Supplier<Integer> right = scope.fork(() -> sum(depth + 1));
            scope.join().throwIfFailed();
            return left.get() + right.get() + DEPTH.get();
        }
    }

    static void fail() throws Exception {
        try (var scope = new StructuredTaskScope.ShutdownOnFailure()) {
            scope.fork(() -> {
                Thread.sleep(1_000_000);
                return 0;
            });
            scope.fork(() -> DEPTH.get());
            scope.join().throwIfFailed();
        }
    }

    public static void main(String[] args) {
        show("sum", () -> ScopedValue.where(DEPTH, 1).call(() -> sum(0)));
        print("bound", DEPTH.isBound());
        attempt("failure", Scopes21::fail);
    }
}
