// modes: every verify
// tags: sanitize
import static support.Show.*;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;

/**
 * Calls and field accesses by reflection. Each call is repeated, because after fifteen the class
 * library stops asking the VM and generates a class to make it.
 */
public class Invocation {
    interface Named {
        String name();

        default String title() {
            return "the " + name();
        }
    }

    abstract static class Base implements Named {
        private String own() {
            return "base's own";
        }
    }

    static class Thing extends Base {
        static long total;
        static final Object FIXED = "fixed";
        private final short size;

        private Thing(short size) {
            this.size = (short) (100 / size);
        }

        public String name() {
            return "thing";
        }

        String own() {
            return "thing's own";
        }

        static String all(boolean z, byte b, char c, short s, int i, long l, float f, double d, int[] a) {
            return Arrays.deepToString(new Object[] {z, b, c, s, i, l, f, d, a});
        }

        @Override
        public String toString() {
            return "thing of " + size;
        }
    }

    static void repeat(String label, Value call) {
        show(label, call);
        for (int i = 0; i < 20; i++) {
            try {
                call.get();
            } catch (Throwable expected) {
                // Shown above and below.
            }
        }
        thrownBy("  once generated", () -> print("  result", call.get()));
    }

    static Method method(Class<?> type, String name) {
        return Arrays.stream(type.getDeclaredMethods()).filter(m -> m.getName().equals(name))
                .min(Comparator.comparing(Method::toString)).orElseThrow();
    }

    static void call(String label, Method method, Object receiver, Object... arguments) {
        repeat(label, () -> method.invoke(receiver, arguments));
    }

    public static void main(String[] args) throws Exception {
        Constructor<Thing> constructor = Thing.class.getDeclaredConstructor(short.class);
        Thing thing = constructor.newInstance((short) 5);
        show("constructor throws", () -> constructor.newInstance((short) 0));
        show("narrowing", () -> constructor.newInstance(5));
        show("too few", constructor::newInstance);
        show("abstract", Base.class.getDeclaredConstructor()::newInstance);
        repeat("constructor", () -> constructor.newInstance((byte) 4));

        call("exact", method(Thing.class, "all"), null, true, (byte) -1, 'c', (short) -2, 3, 1L << 40, 1.5f, 2.5, null);
        call("widened", method(Thing.class, "all"), "ignored", false, (byte) 1, 'c', (byte) -2, 'a', -3, 1L << 40, 0.1f, new int[1]);
        call("interface", method(Named.class, "name"), thing);
        call("default", method(Named.class, "title"), thing);
        call("private", method(Base.class, "own"), thing);
        call("native", method(Object.class, "getClass"), thing);
        call("target throws", Math.class.getMethod("negateExact", int.class), null, Integer.MIN_VALUE);
        call("wrong receiver", method(Thing.class, "name"), "text");
        call("wrong argument", String.class.getMethod("concat", String.class), "a", 1);
        thrownBy("no receiver", () -> method(Thing.class, "name").invoke(null));
        thrownBy("null for a primitive", () -> Math.class.getMethod("abs", int.class).invoke(null, (Object) null));
        call("inaccessible", method(String.class, "isLatin1"), "text");
        call("caller sensitive", Class.class.getMethod("forName", String.class), null, "Invocation");
        for (String name : new String[] {"byteValue", "shortValue", "intValue", "longValue", "floatValue", "doubleValue"}) {
            Object result = method(Number.class, name).invoke(-200.5);
            print("boxed", result.getClass(), result);
        }

        Field size = Thing.class.getDeclaredField("size"), total = Thing.class.getDeclaredField("total");
        attempt("final field", () -> size.set(thing, (short) 1));
        size.setAccessible(true);
        size.setByte(thing, (byte) -9);
        total.set(null, 'a');
        print("fields", size.get(thing), size.getDouble(thing), thing, Thing.total);
        attempt("static final", () -> Thing.class.getDeclaredField("FIXED").set(null, "changed"));

        Named proxy = (Named) Proxy.newProxyInstance(Invocation.class.getClassLoader(),
                new Class<?>[] {Named.class, Comparable.class}, (self, method, arguments) -> switch (method.getName()) {
                    case "name" -> "proxy";
                    case "title" -> java.lang.reflect.InvocationHandler.invokeDefault(self, method);
                    default -> throw new Exception(method.toString());
                });
        print("proxy", proxy.title(), Proxy.isProxyClass(proxy.getClass()));
        show("undeclared exception", proxy::hashCode);
        Runnable inBootLoader = (Runnable) Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class},
                (self, method, arguments) -> null);
        inBootLoader.run();
        print("proxy in the bootstrap loader", inBootLoader.getClass().getClassLoader(), inBootLoader.getClass().getModule());
    }
}
