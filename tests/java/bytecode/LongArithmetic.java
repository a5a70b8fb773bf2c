// modes: comp
// tags: sanitize
import static support.Show.print;

import support.Edges;

/** Every long operation on every pair of edge values, and with a constant on either side. */
public class LongArithmetic {
    public static void main(String[] args) {
        for (long a : Edges.LONGS) {
            for (long b : Edges.LONGS) {
                print("pair", a, b, a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b,
                        a >>> b, Math.multiplyHigh(a, b), b == 0 ? 0 : a / b, b == 0 ? 0 : a % b);
            }
            print("negate", -a, ~a);
            print("add", a + 1L, a - 1L, 0L - a, 1L - a, a + 0x80000000L, a - Long.MIN_VALUE);
            print("multiply", a * -1L, a * 8L, 0x5DEECE66DL * a);
            print("divide", a / -1L, a % -1L, a / 8L, a % 8L, a / 10L, a / Long.MIN_VALUE);
            print("shift", a << 32, a << 64, a << -1, a >> 32, a >> 65, a >>> 32, a >>> 64);
            print("bits", a & 0xffffffffL, a & -2L, a | 0x80000000L, a ^ 0xffffffff00000000L);
            print("count", Long.bitCount(a), Long.numberOfLeadingZeros(a),
                    Long.numberOfTrailingZeros(a), Long.reverseBytes(a), Long.rotateLeft(a, 17));
        }
    }
}
