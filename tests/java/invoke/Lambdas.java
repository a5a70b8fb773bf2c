// modes: every verify comp
// tags: sanitize slice
import static support.Show.*;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lambdas, method references and string concatenation, as javac compiles them. */
public class Lambdas {
    interface Greeter {
        String name();

        default Supplier<String> greeting() {
            return () -> "hello " + name();
        }
    }

    private String secret() {
        return "private";
    }

    static Supplier<String> constant() {
        return () -> "constant";
    }

    static Supplier<String> capturing(byte b, long l, double d, Object o, char c, float f) {
        return () -> b + " " + l + " " + d + " " + o + " " + c + " " + f;
    }

    Supplier<String> viaSuper() {
        return super::toString;
    }

    @Override
    public int hashCode() {
        return 7;
    }

    public static void main(String[] args) throws Exception {
        print("one object for each site", constant() == constant(), constant().get());
        print("captured", capturing((byte) -1, 1L << 40, 0.5, null, 'c', 1.5f).get());
        Class<?> type = constant().getClass();
        print("its class", type.isHidden(), type.isSynthetic(), type.getNestHost(), type.getInterfaces());

        Function<String, Integer> unbound = String::length;
        Function<List<String>, Object> throughInterface = List::size;
        BiFunction<String, Object, String> varargs = String::format;
        Supplier<List<String>> constructor = ArrayList::new;
        IntFunction<int[][]> array = int[][]::new;
        LongUnaryOperator widening = Math::round;
        Supplier<String> bound = new Lambdas()::secret;
        Greeter greeter = () -> "default";
        print("references", unbound.apply("four"), throughInterface.apply(constructor.get()),
                varargs.apply("<%s>", 1), array.apply(2), widening.applyAsLong(3), bound.get(),
                greeter.greeting().get(), new Lambdas().viaSuper().get());
        show("wrong type through erasure", () -> ((Function<Object, ?>) (Object) unbound).apply(1));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int offset = 40;
        new ObjectOutputStream(bytes).writeObject((IntFunction<Integer> & Serializable) n -> n + offset);
        Object restored = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        print("serialised", ((IntFunction<?>) restored).apply(2));

        print("streams", IntStream.range(0, 200).boxed().filter(n -> n % 7 == 0).collect(
                Collectors.groupingBy(n -> n % 3, TreeMap::new, Collectors.summarizingInt(n -> n))));

        Object silent = new Object() {
            @Override
            public String toString() {
                return null;
            }
        };
        short s = -3;
        long l = Long.MIN_VALUE;
        char wide = '한';
        print("concatenation", "" + s + l + wide + (s < 0) + silent + null + 0.1f * s + "\u0001\u0002" + s);
    }
}
