// releases: 21 25
// options: --add-exports java.base/jdk.internal.vm=ALL-UNNAMED -esa
// modes: stress comp deopt
import static support.Show.*;

import java.util.Arrays;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The library's own continuations: nested, pinned, and resumed on other threads and under locks. */
public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer");
    static final ContinuationScope INNER = new ContinuationScope("inner");

    static class Initialised {
        static {
            attempt("in an initialiser", () -> Continuation.yield(OUTER));
        }
    }

    static String methods(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(each -> each.getClassName().equals("Continuations"))
                .map(StackTraceElement::getMethodName).toList().toString();
    }

    static void inner() {
        print("inner", Continuation.yield(INNER));
        print("through both", Continuation.yield(OUTER));
        print("trace", methods(new Throwable().getStackTrace()));
    }

    static void outer() {
        Continuation inner = new Continuation(INNER, Continuations::inner);
        while (!inner.isDone()) {
            inner.run();
            print("back in outer", inner.isDone());
        }
    }

    static void pinned() {
        synchronized (OUTER) {
            attempt("with a monitor", () -> Continuation.yield(OUTER));
        }
        Continuation.pin();
        attempt("critical", () -> Continuation.yield(OUTER));
        Continuation.unpin();
        thrownBy("unpinned twice", Continuation::unpin);
        new Initialised();
        attempt("other scope", () -> Continuation.yield(INNER));
    }

    static void locking() {
        for (int i = 0; i < 3; i++) {
            synchronized (INNER) {
                synchronized (Continuations.class) {
                    print("holds", Thread.holdsLock(INNER));
                }
            }
            Continuation.yield(OUTER);
        }
        throw new ArithmeticException("at the end");
    }

    public static void main(String[] args) throws Exception {
        Continuation nested = new Continuation(OUTER, Continuations::outer);
        nested.run();
        print("frozen", nested.isDone(), methods(nested.getStackTrace()));
        nested.run();
        print("done", nested.isDone());
        attempt("again", nested::run);

        for (Continuation pinned = new Continuation(OUTER, Continuations::pinned); !pinned.isDone();) {
            pinned.run();
        }

        Continuation moving = new Continuation(OUTER, Continuations::locking);
        moving.run();
        synchronized (OUTER) {
            moving.run();
        }
        Thread.ofPlatform().start(moving::run).join();
        attempt("thrown", moving::run);
    }
}
