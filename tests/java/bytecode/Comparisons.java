import static support.Show.print;

import support.Edges;

/** Every conditional branch, taken and not. Each test is also negated, which differs for NaN. */
public class Comparisons {
    public static void main(String[] args) {
        for (int a : Edges.INTS) {
            print("zero", a, digits(a == 0, a != 0, a < 0, a <= 0, a > 0, a >= 0));
            print("constant", digits(a == 7, a != -1, a < 128, 7 <= a, -129 > a, a >= 65535));
            for (int b : Edges.INTS) {
                print("int", a, b, digits(a == b, a != b, a < b, a <= b, a > b, a >= b));
            }
        }
        for (long a : Edges.LONGS) {
            print("long constant", a, digits(a == 0, a < 0, a >= 1, 0 < a, a > 0x7fffffffL));
            for (long b : Edges.LONGS) {
                print("long", b, digits(a == b, a != b, a < b, a <= b, a > b, a >= b));
            }
        }
        for (float a : Edges.FLOATS) {
            for (float b : Edges.FLOATS) {
                print("float", a, b, digits(a == b, a != b, a < b, a <= b, a > b, a >= b,
                        !(a < b), !(a <= b), !(a > b), !(a >= b)));
            }
        }
        for (double a : Edges.DOUBLES) {
            for (double b : Edges.DOUBLES) {
                print("double", a, b, digits(a == b, a != b, a < b, a <= b, a > b, a >= b,
                        !(a < b), !(a <= b), !(a > b), !(a >= b)));
            }
        }
        Object[] references = {null, "a", new String("a"), args};
        for (Object a : references) {
            for (Object b : references) {
                print("reference", digits(a == b, a != b, a == null, b != null));
            }
        }
    }

    static String digits(boolean... outcomes) {
        StringBuilder text = new StringBuilder();
        for (boolean outcome : outcomes) {
            text.append(outcome ? '1' : '0');
        }
        return text.toString();
    }
}
