// modes: comp
// tags: sanitize
import static support.Show.print;

import support.Edges;

/** The fifteen conversions, where they truncate, saturate and round. */
public class Conversions {
    public static void main(String[] args) {
        for (int i : Edges.INTS) {
            print("int", i, (byte) i, (int) (char) i, (short) i, (long) i, (float) i, (double) i);
        }
        for (long l : Edges.LONGS) {
            print("long", l, (int) l, (long) (int) l, (float) l, (double) l, (int) l >>> 1);
        }
        for (float f : Edges.FLOATS) {
            print("float", f, (int) f, (long) f, (double) f, (byte) f, (int) (char) f);
        }
        for (double d : Edges.DOUBLES) {
            print("double", d, (int) d, (long) d, (float) d, (short) d);
        }

        byte b = 127;
        short s = -1;
        char c = 0;
        int i = 10;
        print("compound assignment", ++b, b >>>= 1, s >>>= 4, (int) --c, i *= 1.55, i += 1L << 32);
    }
}
