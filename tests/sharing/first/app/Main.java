package app;

import java.lang.reflect.Proxy;
import java.util.function.Supplier;

/** Uses each kind of class that isolates share. */
public class Main {
    static int runs;

    static Base make() {
        return new Derived();
    }

    public static void main(String[] args) {
        Supplier<String> lambda = () -> "run " + ++runs;
        Object proxy = Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Supplier.class},
                (self, method, arguments) -> Word.get());
        System.out.println(lambda.get() + ", " + ((Supplier<?>) proxy).get() + ", " + make().describe());
    }
}
