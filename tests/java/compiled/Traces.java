// options: -XX:-OmitStackTraceInFastThrow
// modes: comp deopt
import static support.Show.*;

import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import support.Warm;

/** Stack traces, messages, StackWalker and caller checks see every inlined frame, at its line. */
public class Traces {
    static final int NULL = -1, INDEX = -2, ZERO = -3, CAST = -4, STORE = -5, SIZE = -6, COPY = -7, THROW = -8, WALK = -9;
    static final MethodHandle INNER = find();
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);
    static final int[] NUMBERS = new int[4];
    static final Object[] TEXTS = new String[1];

    static MethodHandle find() {
        try {
            return MethodHandles.lookup().findStatic(Inner.class, "work", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Inner {
        static int work(int n) {
            String text = n == NULL ? null : "text";
            Object boxed = n == CAST ? text : (Object) n;
            int sum = text.length();
            sum += NUMBERS[n == INDEX ? 4 : n & 3];
            sum += 100 / (n - ZERO);
            sum += (Integer) boxed;
            TEXTS[0] = n == STORE ? boxed : text;
            sum += new int[n == SIZE ? n : 1].length;
            System.arraycopy(NUMBERS, 0, NUMBERS, 1, n == COPY ? 4 : 3);
            if (n == THROW || n == 5000) {
                throw new IllegalStateException("asked for");
            }
            if (n == WALK || n == 5001) {
                walked = WALKER.walk(frames -> frames.limit(4).map(f -> f + "@" + f.getByteCodeIndex()).toList());
                caller = WALKER.getCallerClass();
            }
            return sum;
        }
    }

    static List<String> walked;
    static Class<?> caller;

    static class Middle implements IntUnaryOperator {
        @Override
        public synchronized int applyAsInt(int n) {
            return 1 + Inner.work(n);
        }
    }

    static int throughHandle(int n) {
        try {
            return (int) INNER.invokeExact(n);
        } catch (RuntimeException e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static String outcome(IntUnaryOperator path, int n) {
        try {
            return path.applyAsInt(n) < 0 ? "negative" : "returned";
        } catch (RuntimeException e) {
            return e + " " + Arrays.stream(e.getStackTrace()).filter(f -> f.getModuleName() == null).limit(4).toList();
        }
    }

    /** Each failure comes first to code that has never seen it, and again once it is common. */
    static void check(String label, IntUnaryOperator path) {
        Warm.up(n -> outcome(path, n));
        for (int round = 0; round < 2; round++) {
            for (int n = NULL; n >= WALK; n--) {
                print(label, outcome(path, n));
            }
            print(label, walked, caller);
            Warm.up(n -> outcome(path, n % 97 == 0 ? -1 - n % 8 : n));
        }
    }

    static class Sensitive {
        static Class<?> lookupClass() {
            return MethodHandles.lookup().lookupClass();
        }
    }

    static volatile boolean isSpinning, isDone;

    static void spin() {
        while (!isDone) {
            isSpinning = true;
        }
    }

    static void anotherThread() throws InterruptedException {
        Thread thread = new Thread(() -> spin());
        thread.start();
        while (!isSpinning) {
            Thread.sleep(20);
        }
        print("spinning", Arrays.stream(thread.getStackTrace()).map(StackTraceElement::getMethodName)
                .filter(name -> name.equals("spin") || name.startsWith("lambda")).toList());
        isDone = true;
        thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        Middle middle = new Middle();
        check("virtual", middle);
        print("still locked", Thread.holdsLock(middle));
        check("lambda", n -> Inner.work(n) + 1);
        check("handle", Traces::throughHandle);
        Warm.up(n -> caller = Sensitive.lookupClass());
        print("caller-sensitive", caller);
        anotherThread();
    }
}
