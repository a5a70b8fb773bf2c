import static support.Show.*;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;

/** StrictMath, bit for bit, at the edges and over a sample of every magnitude. */
public class Strict {
    public static void main(String[] args) {
        Map<String, DoubleBinaryOperator> functions = new TreeMap<>();
        functions.put("sin", (x, y) -> StrictMath.sin(x));
        functions.put("cos", (x, y) -> StrictMath.cos(x));
        functions.put("tan", (x, y) -> StrictMath.tan(x));
        functions.put("asin", (x, y) -> StrictMath.asin(x));
        functions.put("acos", (x, y) -> StrictMath.acos(x));
        functions.put("atan", (x, y) -> StrictMath.atan(x));
        functions.put("log", (x, y) -> StrictMath.log(x));
        functions.put("log10", (x, y) -> StrictMath.log10(x));
        functions.put("log1p", (x, y) -> StrictMath.log1p(x));
        functions.put("expm1", (x, y) -> StrictMath.expm1(x));
        functions.put("sinh", (x, y) -> StrictMath.sinh(x));
        functions.put("cosh", (x, y) -> StrictMath.cosh(x));
        functions.put("tanh", (x, y) -> StrictMath.tanh(x));
        functions.put("sqrt", (x, y) -> StrictMath.sqrt(x));
        functions.put("atan2", StrictMath::atan2);
        functions.put("remainder", StrictMath::IEEEremainder);
        functions.put("pow", StrictMath::pow);

        double[] edges = {0, -0.0, 1, -1, 2, 710, 1e22, Math.PI, Double.MIN_VALUE, Double.MAX_VALUE,
            Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN};
        functions.forEach((name, function) -> {
            long digest = 0;
            for (double x : edges) {
                print(name, x, function.applyAsDouble(x, 3), function.applyAsDouble(3, x));
            }
            Random random = new Random(1);
            for (int i = 0; i < 20_000; i++) {
                double x = i % 2 == 0 ? random.nextDouble() * 8 - 4 : Double.longBitsToDouble(random.nextLong());
                digest = digest * 31 + Double.doubleToLongBits(function.applyAsDouble(x, random.nextDouble()));
            }
            print(name, "digest", digest);
        });
        print("bits", Float.floatToRawIntBits(Float.intBitsToFloat(0xffc12345)),
                Double.doubleToRawLongBits(Double.longBitsToDouble(0xfff8000012345678L)));
    }
}
