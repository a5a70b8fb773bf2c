// options: -XX:-OmitStackTraceInFastThrow
// modes: comp deopt
import static support.Show.*;

import support.Warm;

/** Stores into arrays whose class the compiler learns only after it has built their checks. */
public class ArrayStores {
    static class Box {
        Object[] array;
    }

    static Object intoClass(Object value) {
        Box box = new Box();
        box.array = new Number[1];
        box.array[0] = value;
        return box.array[0];
    }

    static Object intoInterface(Object value) {
        Box box = new Box();
        box.array = new Comparable<?>[1];
        box.array[0] = value;
        return box.array[0];
    }

    static Object intoFinalClass(Object value) {
        Box box = new Box();
        box.array = new Integer[1];
        box.array[0] = value;
        return box.array[0];
    }

    /** The store is shared, so its profile names no one class. */
    static Object store(Box box, Object value) {
        return box.array[0] = value;
    }

    static Object inlined(Object value) {
        Box box = new Box();
        box.array = new Number[1];
        store(box, value);
        box.array = new Comparable<?>[1];
        store(box, value);
        box.array = new Integer[1];
        return store(box, value);
    }

    public static void main(String[] args) {
        Warm.up(n -> inlined(n % 2 == 0 ? null : n));
        for (Object value : new Object[] {1, null, 2.5, "text", new Object(), null, 3}) {
            show("class", () -> intoClass(value));
            show("interface", () -> intoInterface(value));
            show("final class", () -> intoFinalClass(value));
            show("inlined", () -> inlined(value));
        }
    }
}
