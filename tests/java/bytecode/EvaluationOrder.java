// modes: stress
import static support.Show.print;

/**
 * Expressions that change a variable while its old value is still on the operand stack. A
 * translation to registers gets these wrong if it lets a stack slot stand for the variable.
 */
public class EvaluationOrder {
    static int counter;
    static long wide;
    static int[] shared;
    int field;
    long wideField;
    EvaluationOrder next;

    public static void main(String[] args) {
        locals(3, 10);
        wideLocals(3, 0.5);
        arrays(1);
        fields();
        branches(1);
        branches(0);
        loops();
        failures();
    }

    static void locals(int i, int j) {
        print("increment", i++ + i, i + i++, ++i * i--, i - --i, i);
        print("assignment", i + (i = 7) + i, (i = 2) * (i = 3) * i, i += i += 2, i);
        i = i++;
        i += i++ + ++i;
        print("to itself", i);
        i = j + 0 * (j = i);
        print("swap", i, j);
        i ^= j ^= i ^= j;
        print("xor swap", i, j);
        int k = i = j = i + j + 1;
        print("chain", i, j, k);
        print("arguments", digits(i = 1, i++, i, ++i), digits(i, i = j % 7, j = i + 1, i));
        String s = "a";
        print("reference", s.concat(s = "b").concat(s), s == (s = "c"));
    }

    static void wideLocals(long l, double d) {
        print("long", l++ + l, l - (l = 1L << 40) + l, l <<= (int) (l = 2), l);
        print("double", d++ * d, d / (d = 4) + d--, d);
        float f = 1;
        print("float", f + (f += f) * f--, f);
    }

    static void arrays(int i) {
        int[] a = new int[8];
        a[i++] = i++ + i;
        a[i] = i = 0;
        a[a[i]++] += a[i]++ + 10;
        a[i = 6] = a[i - 5]-- - --a[--i];
        print("int", a, i);

        int[] old = a;
        a[(a = new int[] {7, 7})[0]] = a.length;
        print("array replaced by its index", old, a);

        long[] l = {1, 2, 3};
        i = 0;
        long result = l[i++]++ + (l[i++] <<= 33) + (l[i] = l[--i]--);
        print("long", l, result, i);

        byte[] b = {127};
        double[][] d = {{1}, {2}};
        print("narrow and nested", b[0]++, b[0] -= 1, d[i][--i] *= d[i++][0]++, d);
    }

    static void fields() {
        counter = 1;
        print("static", counter + bump() + counter, counter += bump(), counter++ - bump());
        print("wide static", wide++ + wide, wide += wide = 5, wide);
        shared = new int[] {1, 2};
        print("element", shared[0] + replaceShared() + shared[0], shared[1] += replaceShared());

        EvaluationOrder first = new EvaluationOrder(), o = first;
        o.next = o = new EvaluationOrder();
        print("receiver is read first", first.next == o, o.next == null);
        o.field = (o = first).field + 5;
        print("instance", first.next.field, o.field++ + o.field, o.wideField-- - (o.wideField *= 3));
    }

    static void branches(int i) {
        int j = 5;
        print("conditional", j + (i > 0 ? j++ : (j = 20)) + j, j);
        print("either local", (i > 0 ? i : j) + (i = 100) + (j = 200));
        print("short circuit", digits(j = 1, j > 1 && j++ > 0 ? 8 : j, j < 2 || j-- > 0 ? j++ : 9, j));
        print("constructor", new StringBuilder(j > 1 ? String.valueOf(j++) : "no").append(j));
        print("comparison", j < ++j, j == j++, j-- > j, j);
    }

    static void loops() {
        int a = 0, b = 1;
        for (int n = 0; n++ < 10; ) {
            b = a + (a = b);
        }
        print("fibonacci", a, b);

        int previous = -1, current = 0;
        do {
            previous = current;
        } while (++current < 5);
        print("value from before the last step", previous, current);
    }

    /** A local keeps the value that it had at the instruction that threw. */
    static void failures() {
        int[] none = new int[0];
        int x = 1, i = 0;
        try {
            x = none[i++] + i++;
        } catch (ArrayIndexOutOfBoundsException e) {
            print("failed load", x, i);
        }
        try {
            none[i++] = x = 2;
        } catch (ArrayIndexOutOfBoundsException e) {
            print("failed store", x, i);
        }
        try {
            x = ++x / none.length;
        } catch (ArithmeticException e) {
            print("failed division", x);
        }
        Object o = "kept";
        try {
            o = (Integer) (Object) none;
        } catch (ClassCastException e) {
            print("failed cast", o);
        }
        try {
            o = new StringBuilder(-1);
        } catch (NegativeArraySizeException e) {
            print("failed constructor", o);
        }
        EvaluationOrder nobody = null;
        try {
            nobody.field = x = 9;
        } catch (NullPointerException e) {
            print("value is computed before the null check", x);
        }
    }

    static int digits(int a, int b, int c, int d) {
        return a * 1000 + b * 100 + c * 10 + d;
    }

    static int bump() {
        return counter *= 10;
    }

    static int replaceShared() {
        shared[0] += 100;
        shared = shared.clone();
        return 1000;
    }
}
