// modes: comp
// tags: sanitize
import static support.Show.print;

import support.Edges;

/** Every int operation on every pair of edge values, and with a constant on either side. */
public class IntArithmetic {
    public static void main(String[] args) {
        for (int a : Edges.INTS) {
            print("negate", a, -a, ~a);
            for (int b : Edges.INTS) {
                print("pair", a, b, a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b,
                        a >>> b);
                if (b != 0) {
                    print("divide", a / b, a % b);
                }
            }
            withConstants(a);
            increments(a);
        }
    }

    static void withConstants(int a) {
        print("add", a + 1, a - 1, 1 - a, a + 127, a - 128, a + 32767, a - -32768, a + 100000,
                a - Integer.MIN_VALUE, 0 - a);
        print("multiply", a * 0, a * 1, a * -1, a * 2, 31 * a, a * 65536, a * Integer.MIN_VALUE);
        print("quotient", a / 1, a / -1, a / 2, a / -2, a / 7, a / 1024, a / Integer.MIN_VALUE);
        print("remainder", a % 1, a % -1, a % 2, a % -2, a % 7, a % 1024, a % Integer.MIN_VALUE);
        print("shift", a << 0, a << 31, a << 32, a << -1, a >> 31, a >> 33, a >>> 0, a >>> 31,
                a >>> 32, a >>> -1, 1 << a, -1 >>> a, -256 >> a);
        print("bits", a & 0xff, a & -1, 0xffff & a, a | 0x8000, a | -128, a ^ -1, a ^ 0x55555555);
        if (a != 0) {
            print("constant dividend", 100 / a, 100 % a, Integer.MIN_VALUE / a);
        }
    }

    static void increments(int a) {
        print("iinc", a++, --a, a += 127, a -= 128, a += 128, a += 32767, a -= 32768, a += 32768);
    }
}
