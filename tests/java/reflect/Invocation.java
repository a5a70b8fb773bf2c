// modes: every stress
// tags: slice
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;

/** Method.invoke and Constructor.newInstance: selection, conversion and failure. */
public class Invocation {
    interface Greeter {
        default String greet() {
            return "default";
        }
    }

    abstract static class Base implements Greeter {
        abstract String name();

        private String secret() {
            return "base";
        }
    }

    static class Derived extends Base {
        Derived() {}

        Derived(long value) {
            throw new IllegalStateException("value " + value);
        }

        String name() {
            return "derived";
        }

        String secret() {
            return "derived";
        }
    }

    static class Broken {
        static int value = 1 / Integer.parseInt("0");

        static void run() {}
    }

    static boolean echo(boolean v) { return v; }
    static byte echo(byte v) { return v; }
    static char echo(char v) { return v; }
    static short echo(short v) { return v; }
    static int echo(int v) { return v; }
    static long echo(long v) { return v; }
    static float echo(float v) { return v; }
    static double echo(double v) { return v; }
    static Number echo(Number v) { return v; }

    static String mixed(long a, Object b, double c, byte d, float e, String f) {
        return String.valueOf(a).concat(String.valueOf(b)).concat(String.valueOf(c + d + e)).concat(f);
    }

    static Class<?> caller() {
        return MethodHandles.lookup().lookupClass();
    }

    /** Once only: after some calls of one Method, the class library generates code instead. */
    static Object call(Class<?> holder, String name, Object receiver, Object... args) throws Exception {
        for (Method method : holder.getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                return method.invoke(receiver, args);
            }
        }
        throw new AssertionError(name);
    }

    public static void main(String[] args) throws Exception {
        Object[] values = {true, (byte) -2, 'c', (short) -300, 1 << 24 | 1, Long.MAX_VALUE, 1.1f, 2.2, "s", null};
        for (Class<?> type : new Class<?>[] {boolean.class, byte.class, char.class, short.class, int.class,
                long.class, float.class, double.class, Number.class}) {
            Method echo = Invocation.class.getDeclaredMethod("echo", type);
            for (Object value : values) {
                show(type.getName(), () -> echo.invoke(null, value));
            }
        }
        show("mixed", () -> call(Invocation.class, "mixed", "ignored", 1, 'b', 2f, (byte) 3, 4L, "f"));
        show("too few", () -> call(Invocation.class, "mixed", null, (Object[]) null));
        show("abstract", () -> call(Base.class, "name", new Derived()));
        show("private", () -> call(Base.class, "secret", new Derived()));
        show("default", () -> call(Greeter.class, "greet", new Derived()));
        show("array receiver", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        show("wrong receiver", () -> call(Base.class, "name", "text"));
        thrownBy("null receiver", () -> call(Base.class, "name", null));
        show("initialiser", () -> call(Broken.class, "run", null));
        show("initialiser again", () -> call(Broken.class, "run", null));
        show("polymorphic", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
                .invoke(MethodHandles.zero(int.class), (Object) new Object[0]));
        show("caller", () -> MethodHandles.class.getMethod("lookup").invoke(null));

        show("new", () -> Derived.class.getDeclaredConstructor().newInstance().name());
        show("new throws", () -> Derived.class.getDeclaredConstructor(long.class).newInstance('a'));
        show("new abstract", () -> Base.class.getDeclaredConstructor().newInstance());

        Method hot = Invocation.class.getDeclaredMethod("echo", long.class);
        long sum = 0;
        for (int i = 0; i < 40; i++) {
            sum += (Long) hot.invoke(null, i);
        }
        print("generated", sum);
    }
}
