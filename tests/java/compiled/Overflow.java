// modes: comp deopt
import static support.Show.*;

import java.lang.reflect.Method;
import java.util.function.IntUnaryOperator;
import support.Warm;

/** StackOverflowError unwinds compiled frames as it does others, and the thread goes on. */
public class Overflow {
    static final Object LOCK = new Object();
    static final int ENDLESS = Integer.MAX_VALUE;
    static long entered, left;

    static int plain(int n) {
        return n == 0 ? 0 : 1 + plain(n - 1);
    }

    static double wide(int n, long a, double b, long c, double d, long e, double f, Object g, long h, long i) {
        return n == 0 ? a : b * wide(n - 1, c, d, e, f, h, b + 1, g, i, a) + a + c + d + e + f + h + i;
    }

    static int locking(int n) {
        synchronized (LOCK) {
            entered++;
            try {
                return n == 0 ? 0 : locking(n - 1);
            } finally {
                left++;
            }
        }
    }

    static final IntUnaryOperator LAMBDA = n -> n == 0 ? 0 : Overflow.LAMBDA.applyAsInt(n - 1) + 1;

    /** The deepest frames take a branch that they never took before, with no room to spare. */
    static int catching(int n) {
        int[] kept = {n};
        try {
            return n == 0 ? 0 : catching(n - 1) + (kept[0] == n ? 0 : 1);
        } catch (StackOverflowError e) {
            return kept[0] == n ? 0 : 1;
        }
    }

    /** Passes through the VM's own code at every level. */
    static int reflecting(Method self, int n) {
        try {
            return n == 0 ? 0 : (int) self.invoke(null, self, n - 1);
        } catch (ReflectiveOperationException e) {
            throw (StackOverflowError) e.getCause();
        }
    }

    static void check(String label, IntUnaryOperator recursion) {
        Warm.up(n -> recursion.applyAsInt(n % 4));
        for (int round = 0; round < 3; round++) {
            thrownBy(label, () -> print(label, recursion.applyAsInt(ENDLESS)));
        }
        print(label, recursion.applyAsInt(200));
    }

    static void checkAll() {
        check("plain", Overflow::plain);
        check("wide", n -> (int) Math.signum(wide(n, 1, 0, 3, 0, 5, 0, LOCK, 7, 8)));
        check("locking", Overflow::locking);
        print("unwound", entered == left, Thread.holdsLock(LOCK));
        check("lambda", LAMBDA);
        check("catching", Overflow::catching);
    }

    public static void main(String[] args) throws Exception {
        checkAll();
        Method self = Overflow.class.getDeclaredMethod("reflecting", Method.class, int.class);
        check("reflecting", n -> reflecting(self, n));

        Thread small = new Thread(null, Overflow::checkAll, "small", 256 * 1024);
        small.start();
        small.join();

        try {
            plain(ENDLESS);
        } catch (StackOverflowError e) {
            print("trace", e.getStackTrace().length, e.getStackTrace()[500]);
        }
        print("deep enough", plain(8000));
    }
}
