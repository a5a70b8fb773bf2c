// modes: comp deopt
import static support.Show.*;

import java.util.concurrent.CountDownLatch;
import support.Warm;

/** Compiled code initialises a class when the interpreter would: no sooner, no later, and once. */
public class Initializers {
    static int progress;

    static int note(String name) {
        print("initialising", name, progress);
        return 7;
    }

    static class ByGet {
        static final int VALUE = note("ByGet");
    }

    static class ByPut {
        static int value = note("ByPut");
    }

    static class ByCall {
        static int unused = note("ByCall");

        static void nothing() {}
    }

    static class Base {
        static int unused = note("Base");
    }

    static class ByNew extends Base {
        static int unused = note("ByNew");
    }

    static class Never {
        static int unused = note("Never");
    }

    static class Failing {
        static int value = note("Failing") / (progress - progress);
    }

    /** Its initialiser changes what the loop that triggers it has already read. */
    static class Meddling {
        static {
            step = 1000;
        }

        static void touch() {}
    }

    static int step = 1;

    static long triggers(int from, int to, Object nothing) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            progress = i;
            sum += step;
            sum += i > 100_000 ? ByGet.VALUE : new Never[1].length;
            if (i == 100_100) {
                ByPut.value = i;
            } else if (i == 100_200) {
                ByCall.nothing();
            } else if (i == 100_300) {
                new ByNew();
            } else if (i == 100_400) {
                Meddling.touch();
            } else if (nothing instanceof Never || (Never) nothing != null) {
                sum += Never.unused;
            }
            sum += step;
        }
        return sum;
    }

    static int failing(boolean touches) {
        try {
            return touches ? Failing.value : 0;
        } catch (LinkageError e) {
            return e.getClass().getName().length();
        }
    }

    static final CountDownLatch HALFWAY = new CountDownLatch(1);

    /** Code that gets hot inside an initialiser sees a final before it is set, and keeps others out. */
    static class Slow {
        static final int LATE;
        static long early;

        static {
            for (int i = 0; i < 100_000; i++) {
                early += read();
            }
            HALFWAY.countDown();
            Warm.up(Initializers::readFromOutside);
            LATE = note("Slow");
        }

        static int read() {
            return Slow.LATE;
        }
    }

    static int readFromOutside(int unused) {
        return Slow.read();
    }

    public static void main(String[] args) throws InterruptedException {
        Warm.up(n -> triggers(n, n + 2, null));
        print("triggers", triggers(0, 101_000, null), ByPut.value);

        Warm.up(n -> failing(false));
        print("failing", failing(true), failing(true));
        Warm.up(n -> failing(n % 100 == 0));
        print("failing", failing(true));

        Thread initialiser = new Thread(() -> Slow.read());
        initialiser.start();
        HALFWAY.await();
        int seen = readFromOutside(0);
        initialiser.join();
        print("from another thread", seen, Slow.early);
    }
}
