// modes: every int
// tags: sanitize
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;

/** Running out of stack, by every kind of call, is an error that the program can recover from. */
public class StackOverflow {
    static final Object LOCK = new Object();
    static MethodHandle self;
    static int entered;
    static int left;

    static class Endless {
        final Endless next = new Endless();
    }

    static class Initialiser {
        static final int VALUE = plain(0);
    }

    static int plain(int depth) {
        return plain(depth + 1) + 1;
    }

    static int bounded(int depth) {
        return depth == 0 ? 0 : bounded(depth - 1) + 1;
    }

    static void counted() {
        entered++;
        try {
            synchronized (LOCK) {
                counted();
            }
        } finally {
            left++;
        }
    }

    static synchronized void locked() {
        locked();
    }

    static void reflective() throws Throwable {
        try {
            StackOverflow.class.getDeclaredMethod("reflective").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void throughHandle() throws Throwable {
        self.invokeExact();
    }

    /** Calls on from each of the deepest frames, where there is room for almost nothing. */
    static int retryAtTheEdge() {
        try {
            return retryAtTheEdge();
        } catch (StackOverflowError e) {
            return bounded(40) + new StringBuilder("x").append(1).length();
        }
    }

    public static void main(String[] args) throws Throwable {
        self = MethodHandles.lookup()
                .findStatic(StackOverflow.class, "throughHandle", MethodType.methodType(void.class));
        try {
            plain(0);
        } catch (StackOverflowError e) {
            print("plain", e, e.getStackTrace().length, e.getStackTrace()[5]);
        }
        thrownBy("again", () -> plain(0));
        thrownBy("constructor", Endless::new);
        thrownBy("initialiser", () -> print("unreached", Initialiser.VALUE));
        thrownBy("synchronized block", StackOverflow::counted);
        thrownBy("synchronized method", StackOverflow::locked);
        print("every frame unwound", entered == left, Thread.holdsLock(LOCK),
                Thread.holdsLock(StackOverflow.class));
        thrownBy("reflection", StackOverflow::reflective);
        thrownBy("method handle", StackOverflow::throughHandle);
        print("handler at the edge", retryAtTheEdge());
        print("the default stack is deep enough", bounded(5000));

        for (long size : new long[] {1, 256 << 10, 256 << 20}) {
            Thread thread = new Thread(null, () -> show("stack of " + size, () -> bounded(400_000)),
                    "sized", size);
            thread.start();
            thread.join();
        }
    }
}
