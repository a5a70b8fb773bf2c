// options: -ea -da:LanguageFeatures$Unchecked
// modes: every verify
// tags: slice
import static support.Show.*;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What javac builds from records, enums, sealed types, inner classes and assertions. */
public class LanguageFeatures {
    sealed interface Expression permits Literal, Sum {}

    record Literal(double value) implements Expression {}

    record Sum(Expression left, Expression right) implements Expression {}

    record Everything(boolean z, byte b, char c, short s, int i, long l, float f, String text) {}

    enum Operator {
        PLUS {
            int apply(int a, int b) {
                return a + b;
            }
        },
        TIMES {
            int apply(int a, int b) {
                return a * b;
            }
        };

        abstract int apply(int a, int b);
    }

    static class Unchecked {
        static void check() {
            assert false;
        }
    }

    private int secret = 1;

    class Inner {
        int next() {
            return secret++;
        }
    }

    static double evaluate(Expression expression) {
        return expression instanceof Sum sum ? evaluate(sum.left()) + evaluate(sum.right())
                                             : ((Literal) expression).value();
    }

    public static void main(String[] args) {
        Expression sum = new Sum(new Literal(1), new Literal(0.5));
        print("record", sum, evaluate(sum), sum.hashCode(),
                sum.equals(new Sum(new Literal(1), new Literal(0.5))),
                new Literal(Double.NaN).equals(new Literal(Double.NaN)));
        Everything all = new Everything(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, 0.5f, null);
        print("record of every type", all, all.hashCode());

        Map<Operator, Integer> results = new EnumMap<>(Operator.class);
        for (String name : List.of("TIMES", "PLUS")) {
            results.put(Operator.valueOf(name), Operator.valueOf(name).apply(3, 4));
        }
        print("enum", results, Operator.PLUS.getClass(), Operator.PLUS.getDeclaringClass());

        Inner inner = new LanguageFeatures().new Inner();
        long captured = 1L << 33;
        print("inner", inner.next(), inner.next(), new Object() {
            @Override
            public String toString() {
                return getClass().getName() + " " + captured;
            }
        });
        print("boxes", (Object) 127 == (Object) 127, (Object) 128 == (Object) 128);

        attempt("assertion on", () -> {
            assert args.length > 0 : "no arguments";
        });
        attempt("assertion off for one class", Unchecked::check);
        print("assertions in the class library", String.class.desiredAssertionStatus());
    }
}
