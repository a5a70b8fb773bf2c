// modes: stress comp
// tags: sanitize
import static support.Show.print;

/** The four plain invoke instructions, with arguments and results of every kind. */
public class Calls {
    interface Named {
        String name();

        default String greet() {
            return decorate(name());
        }

        private String decorate(String text) {
            return bracket(text).concat("!");
        }

        static String bracket(String text) {
            return "[".concat(text).concat("]");
        }
    }

    interface Sized {
        long size(int unused, long factor);
    }

    abstract static class Shape implements Named {
        final String seenByConstructor = name();

        private String secret() {
            return "shape's secret";
        }

        Object self() {
            return "shape";
        }
    }

    static class Square extends Shape implements Sized {
        String label = "square";

        public String name() {
            return String.valueOf(label);
        }

        public long size(int unused, long factor) {
            return 4 * factor;
        }

        String secret() {
            return "square's secret";
        }

        @Override
        String self() {
            return ((String) super.self()).concat(" and square");
        }
    }

    static class Tile extends Square implements Sized, Named {
        @Override
        public String greet() {
            return super.greet().toUpperCase();
        }
    }

    static class Dot implements Sized, Named {
        public String name() {
            return "dot";
        }

        public long size(int unused, long factor) {
            return factor;
        }

        @Override
        public String greet() {
            return Named.super.greet().concat("?");
        }
    }

    static double mixed(byte b, long l, char c, double d, Object o, float f, short s, long m,
            boolean z, double e, int i, double g, String t, float h, long n, double k) {
        print("arguments", b, l, c, d, o, f, s, m, z, e, i, g, t, h, n, k);
        l = 0;
        d = 0;
        return e + k;
    }

    static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
    }

    static long factorial(long n) {
        return n < 2 ? 1 : n * factorial(n - 1);
    }

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            for (Named named : new Named[] {new Square(), new Tile(), new Dot()}) {
                print("one site", named.name(), named.greet(), ((Sized) named).size(0, 1L << 40));
            }
        }
        Shape shape = new Tile();
        print("through the abstract class", shape.name(), shape.greet(), shape.seenByConstructor);
        print("private is not overridden", shape.secret(), ((Square) shape).secret());
        print("bridge", shape.self());
        print("Object's method through an interface", ((Named) shape).equals(shape));

        long l = Long.MIN_VALUE;
        double d = 0.5;
        print("result", mixed((byte) -1, l, 'c', d, null, 1.5f, (short) -2, 7, true, 2.5, -3, 3.5,
                "t", 4.5f, l + 1, 5.5), l, d);
        print("recursion", ackermann(2, 3), factorial(25));
    }
}
