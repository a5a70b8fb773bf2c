// modes: comp deopt
import static java.lang.invoke.MethodType.methodType;
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.SwitchPoint;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import support.Await;
import support.Warm;

/** What can be reached through constants alone may still change. */
public class Constants {
    record Holder(long[] values) {}

    static final List<int[]> COUNTER = List.of(new int[] {1});
    static final List<String[]> ROWS = List.of(new String[] {"old"}, new String[] {"b"}, new String[] {"c"});
    static final Map<String, Object[]> CELLS = Map.of("key", new Object[] {new StringBuilder("abc")});
    static final Map.Entry<String, double[][]> ENTRY = Map.entry("key", new double[][] {{1}});
    static final Optional<char[]> OPTIONAL = Optional.of(new char[] {'a'});
    static final Holder RECORD = new Holder(new long[] {1});

    static String seen;
    static int total;

    static void count() {
        COUNTER.get(0)[0]++;
    }

    static int lengthOfCell() {
        Object cell = CELLS.get("key")[0];
        return cell == null ? -2 : cell instanceof StringBuilder text ? text.length() : -1;
    }

    static double sum() {
        seen = ROWS.get(0)[0];
        return ENTRY.getValue()[0][0] + OPTIONAL.get()[0] + RECORD.values()[0];
    }

    static String join(Object... parts) {
        return Arrays.toString(parts);
    }

    static final MethodHandle JOIN = findJoin();

    static MethodHandle findJoin() {
        try {
            return MethodHandles.lookup().findStatic(Constants.class, "join", methodType(String.class, Object[].class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** The handle keeps a collector for the arity that was used last. */
    static String joinTexts(String text) throws Throwable {
        return (String) JOIN.invoke(text, text);
    }

    static String joinNumbers(int n) throws Throwable {
        return (String) JOIN.invoke(n, n);
    }

    static class Real implements Supplier<String> {
        String name = "real";

        @Override
        public String get() {
            return name;
        }
    }

    static class Mock implements Supplier<String> {
        int calls = 0x7ffffff0;

        @Override
        public String get() {
            return "mock";
        }
    }

    static final Supplier<String> LOG = new Real();

    /** java may go on with the old object, so both give the same. */
    static int useLog() {
        return LOG.get().length();
    }

    static void mockLog() throws ReflectiveOperationException {
        Field theUnsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        Class<?> type = theUnsafe.getType();
        Object unsafe = theUnsafe.get(null);
        Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, Constants.class.getDeclaredField("LOG"));
        type.getMethod("putObject", Object.class, long.class, Object.class).invoke(unsafe, Constants.class, offset, new Mock());
    }

    static final SwitchPoint POINT = new SwitchPoint();
    static boolean isReleased;

    static boolean ends(Runnable loop, Runnable release) throws InterruptedException {
        Thread thread = new Thread(loop);
        thread.setDaemon(true);
        thread.start();
        Await.sleep(200); // Time to be compiled.
        release.run();
        thread.join(20_000);
        return !thread.isAlive();
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 24_000; i++) {
            joinTexts("a");
            joinNumbers(i);
            if (i % 2000 == 1999) {
                Await.sleep(10);
            }
        }
        print("arities", (String) JOIN.invoke("a", "b", "c"), joinTexts("a"), joinNumbers(123456789));

        print("switch point", ends(() -> {
            while (!POINT.hasBeenInvalidated()) {}
        }, () -> SwitchPoint.invalidateAll(new SwitchPoint[] {POINT})));
        print("spin wait", ends(() -> {
            while (!isReleased) {
                Thread.onSpinWait();
            }
        }, () -> isReleased = true));

        Warm.up(i -> total += useLog());
        mockLog();
        print("mocked", useLog());

        Warm.up(i -> count());
        print("counted", COUNTER.get(0)[0]);

        Warm.up(i -> lengthOfCell());
        CELLS.get("key")[0] = 123456;
        print("another class", lengthOfCell());
        CELLS.get("key")[0] = null;
        print("null", lengthOfCell());

        Warm.up(i -> sum());
        ROWS.get(0)[0] = "new";
        ENTRY.getValue()[0][0] = 1000;
        OPTIONAL.get()[0] = 'b';
        RECORD.values()[0] = 50000;
        print("changed", sum(), seen);
    }
}
