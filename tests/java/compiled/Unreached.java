// modes: comp deopt
import static support.Show.*;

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

    public static void main(String[] args) {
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
