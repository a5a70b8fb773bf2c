// modes: stress verify deopt
// tags: sanitize
import static support.Show.print;

/** Loads and stores for each element type, and the order of their checks. */
public class ArrayAccess {
    static final String[] TYPES =
            {"boolean", "byte", "char", "short", "int", "long", "float", "double", "reference"};

    public static void main(String[] args) {
        Object[] arrays = {new boolean[3], new byte[3], new char[3], new short[3], new int[3],
            new long[3], new float[3], new double[3], new String[3]};
        for (int type = 0; type < arrays.length; type++) {
            store(type, arrays[type], 1);
            print(TYPES[type], load(type, arrays[type], 0), load(type, arrays[type], 1),
                    load(type, arrays[type], 2));
            for (int index : new int[] {-1, 3, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
                misuse(type, arrays[type], index);
            }
            misuse(type, null, -1);
        }

        Object[][] targets = {new Number[1], new Comparable<?>[1], new int[1][], new Object[1][],
            new Cloneable[1], new Object[0], new String[0]};
        Object[] values = {null, 1, "text", new int[0], new long[0], new String[0], new Object()};
        for (Object[] target : targets) {
            for (Object value : values) {
                try {
                    target[0] = value;
                    print("stored", target.getClass().getName(), target[0] == value);
                } catch (ArrayStoreException | ArrayIndexOutOfBoundsException e) {
                    print("refused", target.getClass().getName(), e);
                }
            }
        }
    }

    static void misuse(int type, Object array, int index) {
        try {
            load(type, array, index);
        } catch (RuntimeException e) {
            print("load", array == null ? e.getClass() : e);
        }
        try {
            store(type, array, index);
        } catch (RuntimeException e) {
            print("store", array == null ? e.getClass() : e);
        }
    }

    static Object load(int type, Object array, int i) {
        return switch (type) {
            case 0 -> ((boolean[]) array)[i];
            case 1 -> ((byte[]) array)[i];
            case 2 -> (int) ((char[]) array)[i];
            case 3 -> ((short[]) array)[i];
            case 4 -> ((int[]) array)[i];
            case 5 -> ((long[]) array)[i];
            case 6 -> ((float[]) array)[i];
            case 7 -> ((double[]) array)[i];
            default -> ((Object[]) array)[i];
        };
    }

    static void store(int type, Object array, int i) {
        switch (type) {
            case 0 -> ((boolean[]) array)[i] = true;
            case 1 -> ((byte[]) array)[i] = -2;
            case 2 -> ((char[]) array)[i] = 0xfffe;
            case 3 -> ((short[]) array)[i] = -2;
            case 4 -> ((int[]) array)[i] = -2;
            case 5 -> ((long[]) array)[i] = Long.MIN_VALUE + 1;
            case 6 -> ((float[]) array)[i] = -0f;
            case 7 -> ((double[]) array)[i] = -Double.MAX_VALUE;
            default -> ((Object[]) array)[i] = "stored";
        }
    }
}
