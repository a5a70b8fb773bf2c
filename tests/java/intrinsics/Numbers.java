// tags: sanitize
import static support.Show.print;
import static support.Tally.repeat;

import java.math.BigInteger;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import support.Tally;

/** Math's functions, the bit tricks of Integer and Long, and BigInteger's products. */
public class Numbers {
    static final double[] EDGES = {0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 2.5, -3, 0x1p52 - 0.5, Double.MIN_VALUE,
        Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static double number(Random random) {
        return random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)]
                                      : Math.scalb(random.nextDouble() - 0.3, random.nextInt(16) - 5);
    }

    /** Math may be an ulp from the truth, and so may StrictMath. */
    static boolean isClose(double fast, double strict) {
        return Double.compare(fast, strict) == 0
                || (strict != 0 && Double.isFinite(strict) && Math.abs(fast - strict) <= 2 * Math.ulp(strict));
    }

    /** Whatever its last bit, a result must not change when its caller is compiled. */
    static void function(String name, DoubleUnaryOperator fast, DoubleUnaryOperator strict) {
        Random random = new Random(1);
        double[] arguments = new double[500], first = new double[arguments.length];
        int far = 0, changed = 0;
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = number(random);
            first[i] = fast.applyAsDouble(arguments[i]);
            far += isClose(first[i], strict.applyAsDouble(arguments[i])) ? 0 : 1;
        }
        for (int i = 0; i < 100 * arguments.length; i++) {
            changed += Double.compare(fast.applyAsDouble(arguments[i % 500]), first[i % 500]) == 0 ? 0 : 1;
        }
        print(name, far, changed);
    }

    static void exact(Random random, Tally tally) {
        double x = number(random), y = number(random);
        for (double result : new double[] {Math.sqrt(x), Math.floor(x), Math.ceil(x), Math.rint(x), Math.abs(x),
            Math.min(x, y), Math.max((float) x, (float) y), Math.signum(x), Math.fma(x, y, -x * y),
            Math.fma((float) x, (float) y, 1f), Math.round(x), StrictMath.sin(x), StrictMath.log(x), x % y}) {
            tally.add(Double.doubleToLongBits(result));
        }
        tally.add(isClose(Math.pow(x, y), StrictMath.pow(x, y)));
    }

    static void bits(Random random, Tally tally) {
        long a = random.nextLong() >> random.nextInt(70) << random.nextInt(40), b = random.nextLong() >> a;
        int i = (int) a, j = (int) b;
        for (long result : new long[] {Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a),
            Long.reverseBytes(a), Long.rotateLeft(a, j), Math.multiplyHigh(a, b), Math.min(a, b), Math.max(i, j),
            Integer.bitCount(i), Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i),
            Integer.reverseBytes(i), Integer.rotateLeft(i, j), Short.reverseBytes((short) i), Math.abs(i)}) {
            tally.add(result);
        }
        tally.add(Math.floorMod(a, b));
        tally.add(Math.addExact(i, j));
        tally.add(Math.multiplyExact(a, b));
    }

    /** Runs of ones bring out the carries. */
    static BigInteger big(Random random, int maxBits) {
        int bits = 1 + random.nextInt(maxBits);
        BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return random.nextInt(3) == 0 ? ones.clearBit(random.nextInt(2 * bits)) : new BigInteger(bits, random);
    }

    static void multiply(Random random, Tally tally) {
        BigInteger a = big(random, random.nextInt(20) == 0 ? 5000 : 300);
        tally.add(a.multiply(big(random, 400).negate()).hashCode());
        tally.add(a.multiply(a).hashCode());
        tally.add(a.pow(3).hashCode());
    }

    static void modular(Random random, Tally tally) {
        BigInteger modulus = big(random, random.nextInt(20) == 0 ? 2100 : 200).setBit(0);
        tally.add(big(random, 300).modPow(big(random, 40), modulus).hashCode());
    }

    public static void main(String[] args) {
        function("sin", Math::sin, StrictMath::sin);
        function("cos", Math::cos, StrictMath::cos);
        function("tan", Math::tan, StrictMath::tan);
        function("exp", Math::exp, StrictMath::exp);
        function("log", Math::log, StrictMath::log);
        function("log10", Math::log10, StrictMath::log10);
        function("pow", x -> Math.pow(x, 1.7), x -> StrictMath.pow(x, 1.7));
        repeat("exact", 3000, Numbers::exact);
        repeat("bits", 30_000, Numbers::bits);
        repeat("multiply", 5000, Numbers::multiply);
        repeat("modular", 1000, Numbers::modular);
    }
}
