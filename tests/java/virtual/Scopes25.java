// releases: 25
// preview: 25
// modes: every comp
import static support.Show.*;

import java.util.concurrent.StructuredTaskScope;
import java.util.function.Supplier;

/** Scoped values reach the subtasks of a scope, and a failure cancels the others. */
public class Scopes25 {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static int sum(int depth) throws Exception {
        Thread.yield();
        if (depth == 7) {
            return DEPTH.get();
        }
        try (var scope = StructuredTaskScope.open()) {
            Supplier<Integer> left = scope.fork(() -> ScopedValue.where(DEPTH, DEPTH.get() + 1).call(() -> sum(depth + 1)));
            Supplier<Integer> right = scope.fork(() -> sum(depth + 1));
            scope.join();
            return left.get() + right.get() + DEPTH.get();
        }
    }

    static void fail() throws Exception {
        try (var scope = StructuredTaskScope.open()) {
            scope.fork(() -> {
                Thread.sleep(1_000_000);
                return 0;
            });
            scope.fork(() -> DEPTH.get());
            scope.join();
        }
    }

    public static void main(String[] args) {
        show("sum", () -> ScopedValue.where(DEPTH, 1).call(() -> sum(0)));
        print("bound", DEPTH.isBound());
        attempt("failure", Scopes25::fail);
    }
}
