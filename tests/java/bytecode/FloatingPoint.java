// modes: comp
// tags: sanitize
import static support.Show.print;

import support.Edges;

/** IEEE 754 arithmetic: signed zeros, NaN, overflow, gradual underflow and no fused operations. */
public class FloatingPoint {
    public static void main(String[] args) {
        for (float a : Edges.FLOATS) {
            print("float", a, -a, 0f - a, a + 0f, a * 1f, a * 2f, Math.abs(a));
            for (float b : Edges.FLOATS) {
                print("bits", bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(a % b),
                        bits(Math.min(a, b)), bits(Math.max(a, b)));
            }
        }
        for (double a : Edges.DOUBLES) {
            print("double", a, -a, 0.0 - a, a + 0.0, a * 1.0, Math.abs(a), Math.sqrt(a),
                    Math.floor(a), Math.ceil(a), Math.rint(a), Math.round(a));
            for (double b : Edges.DOUBLES) {
                print("bits", bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(a % b),
                        bits(Math.min(a, b)), bits(Math.max(a, b)));
            }
        }
        double tenth = 0.1, huge = Double.MAX_VALUE;
        float big = 0x1p24f;
        print("rounded at each step", tenth * 10 - 1, Math.fma(tenth, 10, -1), huge * 2 / 2,
                big + 1f + 1f, big + (1f + 1f));
        print("payload of a NaN", Float.floatToRawIntBits(Float.intBitsToFloat(0x7fc12345)),
                Double.doubleToRawLongBits(Double.longBitsToDouble(0xfff8000000012345L)));
    }

    static String bits(float value) {
        return Integer.toHexString(Float.floatToIntBits(value));
    }

    static String bits(double value) {
        return Long.toHexString(Double.doubleToLongBits(value));
    }
}
