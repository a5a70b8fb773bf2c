// modes: every
import static support.Show.*;

import java.lang.reflect.Array;

/** java.lang.reflect.Array, with every pair of element type and value type. */
public class ArrayAccess {
    public static void main(String[] args) {
        Object[] arrays = {new boolean[1], new byte[1], new char[1], new short[1], new int[1], new long[1],
            new float[1], new double[1], new Number[1], "no array"};
        for (Object a : arrays) {
            String label = a.getClass().getSimpleName();
            for (Object value : new Object[] {null, "s", 2.2, 1.1f, -5L, -4, (short) -3, 'c', (byte) -2, true}) {
                show(label + " set " + value, () -> {
                    Array.set(a, 0, value);
                    return Array.get(a, 0);
                });
            }
            attempt(label + " setBoolean", () -> Array.setBoolean(a, 0, true));
            attempt(label + " setDouble", () -> Array.setDouble(a, 0, 7));
            attempt(label + " setFloat", () -> Array.setFloat(a, 0, 6));
            attempt(label + " setLong", () -> Array.setLong(a, 0, 5));
            attempt(label + " setInt", () -> Array.setInt(a, 0, 4));
            attempt(label + " setChar", () -> Array.setChar(a, 0, '\uffff'));
            attempt(label + " setShort", () -> Array.setShort(a, 0, (short) -2));
            attempt(label + " setByte", () -> Array.setByte(a, 0, (byte) -1));
            show(label + " getBoolean", () -> Array.getBoolean(a, 0));
            show(label + " getByte", () -> Array.getByte(a, 0));
            show(label + " getChar", () -> (int) Array.getChar(a, 0));
            show(label + " getShort", () -> Array.getShort(a, 0));
            show(label + " getInt", () -> Array.getInt(a, 0));
            show(label + " getLong", () -> Array.getLong(a, 0));
            show(label + " getFloat", () -> Array.getFloat(a, 0));
            show(label + " getDouble", () -> Array.getDouble(a, 0));
            show(label + " length", () -> Array.getLength(a));
            show(label + " below", () -> Array.get(a, -1));
            attempt(label + " above", () -> Array.set(a, 1, (byte) 0));
        }
        thrownBy("null array", () -> Array.getLength(null));
        thrownBy("null type", () -> Array.newInstance(null, 1));
        show("void", () -> Array.newInstance(void.class, 1));
        show("negative", () -> Array.newInstance(int.class, -3));
        show("nested", () -> Array.newInstance(String[].class, 2, 1));
        show("nested negative", () -> Array.newInstance(int.class, 0, -1));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("255", () -> Array.newInstance(int.class, new int[255]).getClass().getName().length());
        show("256", () -> Array.newInstance(int.class, new int[256]));
        show("255 and 1", () -> Array.newInstance(int[].class, new int[255]));
        show("1 and 255", () -> Array.newInstance(Array.newInstance(int.class, new int[255]).getClass(), 0));
    }
}
