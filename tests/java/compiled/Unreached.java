// modes: comp deopt
import static java.lang.invoke.MethodType.methodType;
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import support.Warm;

/**
 * Helpers are warmed on values that suit them, and then inlined where their work would be out of bounds or of the
 * wrong type. None of that work may be done early, or on an object that was never allocated.
 */
public class Unreached {
    static class Text {
        String text = "text";
    }

    static class Count {
        int count = 0x7ffffff0;
    }

    static class Box {
        Object held;
        int size;
    }

    static int sink;
    static Object leaked;

    static int beyondFreshArray(int length, int trips) {
        Object[] array = new Object[length];
        int found = 0;
        for (int i = 0; i < trips; i++) {
            if (length > 8 && array[8] instanceof String) {
                found++;
            }
        }
        return found;
    }

    static int dirtyNeighbours(int length) {
        for (int i = 0; i < 4096; i++) {
            int[] garbage = new int[64];
            Arrays.fill(garbage, 0x7ffffff0);
            leaked = garbage;
        }
        return beyondFreshArray(length, 20);
    }

    static int elementLoadedEarlier(Object[] array, int trips) {
        int sum = array[0] == null ? 1 : 0;
        for (int i = 0; i < trips; i++) {
            if (array instanceof Text[] texts) {
                sum += texts[0].text.length();
            }
        }
        return sum;
    }

    static int elementStoredEarlier(Object[] array, Object value, int trips) {
        array[0] = value;
        int sum = 0;
        for (int i = 0; i < trips; i++) {
            if (array instanceof Text[] texts) {
                sum += texts[0].text.length();
            }
        }
        return sum;
    }

    static void setRest(int[] array, boolean has, int value) {
        if (has) {
            array[1] = array[2] = array[3] = array[4] = value;
        }
    }

    static int overrun(boolean has, int value, boolean leaks) {
        Box box = new Box();
        box.size = 1;
        Count neighbour = new Count();
        int[] array = new int[box.size];
        setRest(array, has, value);
        if (leaks) {
            leaked = neighbour;
            return array[0] + neighbour.count + leaked.getClass().getName().length();
        }
        return array[0];
    }

    static void setText(Box box, boolean isText, String value) {
        if (isText) {
            ((Text) box.held).text = value;
        }
    }

    static int wrongClass(boolean isText, int value, boolean leaks) {
        Count count = new Count();
        count.count = value;
        Box box = new Box();
        box.held = count;
        setText(box, isText, "other");
        if (leaks) {
            leaked = count;
        }
        return count.count;
    }

    static int divide(int dividend, int divisor) {
        return dividend / divisor;
    }

    static final MethodHandle BY_BOOLEAN = byBoolean();

    static MethodHandle byBoolean() {
        try {
            MethodHandle divide = MethodHandles.lookup().findStatic(Unreached.class, "divide", methodType(int.class, int.class, int.class));
            return MethodHandles.explicitCastArguments(divide, methodType(int.class, int.class, boolean.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int dividedByTest(Object tested, int dividend, int trips) throws Throwable {
        boolean isText = tested instanceof String;
        int sum = 0;
        for (int i = 0; i < trips; i++) {
            sum += (int) BY_BOOLEAN.invokeExact(dividend, isText);
        }
        return sum;
    }

    static int distance(boolean isWide) {
        return isWide ? 32 : 1;
    }

    /** A shift by 32 is none, so the first index can be negative. */
    static int fromShifted(int[] array, int start, boolean isWide, int end) {
        if (!isWide) {
            return distance(isWide);
        }
        int sum = 0;
        for (int i = start >>> distance(isWide); i < end; i++) {
            sum += array[i];
        }
        return sum;
    }

    public static void main(String[] args) {
        Object[] tested = {1, "", "", "", "", "", "", ""};
        for (int round = 0; round < 3; round++) {
            Warm.up(i -> {
                try {
                    sink += dividedByTest(tested[i % 8], i, i % 8 == 0 ? 0 : 10);
                } catch (Throwable e) {
                    throw new AssertionError(e);
                }
            });
        }
        show("no trips", () -> dividedByTest(1, 7, 0));
        int[] numbers = new int[20];
        Warm.up(i -> sink += fromShifted(numbers, 0, i % 4 != 0, 20));
        show("shifted", () -> fromShifted(numbers, -3, true, 20));

        Warm.up(i -> sink += beyondFreshArray(i % 8 == 0 ? 1 : 10, 20));
        int found = 0;
        for (int i = 0; i < 200; i++) {
            found += dirtyNeighbours(i % 3);
        }
        print("beyond a fresh array", found);

        Text[] texts = {new Text()};
        Count[] counts = {new Count()};
        Warm.up(i -> sink += elementLoadedEarlier(i % 8 == 0 ? counts : texts, 20));
        print("loaded earlier", elementLoadedEarlier(counts, 20), elementLoadedEarlier(texts, 20));
        Warm.up(i -> sink += i % 8 == 0 ? elementStoredEarlier(counts, counts[0], 20)
                                        : elementStoredEarlier(texts, texts[0], 20));
        print("stored earlier", elementStoredEarlier(counts, counts[0], 20));

        int[] roomy = new int[5];
        Warm.up(i -> setRest(roomy, i % 2 == 0, i));
        Warm.up(i -> sink += overrun(false, i, false));
        show("within", () -> overrun(false, -1, true));
        show("overrun", () -> overrun(true, -1, true));

        Box box = new Box();
        box.held = new Text();
        Warm.up(i -> setText(box, i % 2 == 0, "warm"));
        Warm.up(i -> sink += wrongClass(false, i, false));
        print("right class", wrongClass(false, 7, true));
        try {
            print("wrong class", wrongClass(true, 7, true));
        } catch (ClassCastException e) {
            print("wrong class", e.getClass());
        }
    }
}
