// modes: every verify
// tags: sanitize
import static java.lang.invoke.MethodType.methodType;
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/** Method handles of each reference kind: lookup, dispatch, conversions and failures. */
public class DirectHandles {
    interface Named {
        String name();

        default String title() {
            return "default";
        }

        private String own() {
            return "private in an interface";
        }
    }

    static class Base implements Named {
        static long shared = 1;
        byte small;
        volatile double exact;
        final String fixed;

        Base(String fixed) {
            this.fixed = fixed;
        }

        public String name() {
            return "base";
        }

        static synchronized double mix(long a, int b, double c, Object d, float e) {
            return a + b + c + d.hashCode() + e;
        }
    }

    static class Derived extends Base {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

        Derived() {
            super("derived");
        }

        @Override
        public String name() {
            return "derived";
        }
    }

    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    static void call(String label, Value finder, Object... arguments) {
        show(label, () -> {
            MethodHandle handle = (MethodHandle) finder.get();
            return LOOKUP.revealDirect(handle) + " = " + handle.invokeWithArguments(arguments);
        });
    }

    public static void main(String[] args) throws Throwable {
        Base derived = new Derived();
        call("virtual", () -> LOOKUP.findVirtual(Base.class, "name", TEXT), derived);
        call("interface", () -> LOOKUP.findVirtual(Named.class, "name", TEXT), derived);
        call("default through a class", () -> LOOKUP.findVirtual(Base.class, "title", TEXT), derived);
        call("private", () -> LOOKUP.findVirtual(Named.class, "own", TEXT), derived);
        call("Object's", () -> LOOKUP.findVirtual(Named.class, "getClass", methodType(Class.class)), derived);
        call("native", () -> LOOKUP.findStatic(Double.class, "longBitsToDouble",
                methodType(double.class, long.class)), 1L << 62);
        call("static setter", () -> LOOKUP.findStaticSetter(Derived.class, "shared", long.class), 1L << 40);
        call("static getter", () -> LOOKUP.findStaticGetter(Base.class, "shared", long.class));
        call("setter", () -> LOOKUP.findSetter(Base.class, "small", byte.class), derived, (byte) -1);
        call("getter", () -> LOOKUP.findGetter(Derived.class, "small", byte.class), derived);
        call("volatile", () -> LOOKUP.unreflectGetter(Base.class.getDeclaredField("exact")), derived);
        call("constructor", () -> LOOKUP.findConstructor(StringBuilder.class,
                methodType(void.class, String.class)), "made");
        call("varargs", () -> LOOKUP.unreflect(List.class.getMethod("of", Object[].class)), 1, 2);
        show("special", () -> Derived.LOOKUP.findSpecial(Base.class, "name", TEXT, Derived.class).invoke(derived));
        show("array clone", () -> LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class))
                .invoke(new int[] {1}));
        show("caller sensitive", () -> LOOKUP.findStatic(Class.class, "forName",
                methodType(Class.class, String.class)).invoke("DirectHandles"));

        call("no such method", () -> LOOKUP.findVirtual(Base.class, "gone", TEXT));
        call("no such field", () -> LOOKUP.findGetter(Base.class, "small", int.class));
        call("no such constructor", () -> LOOKUP.findConstructor(Base.class, methodType(void.class)));
        call("not static", () -> LOOKUP.findStatic(Base.class, "name", TEXT));
        call("static field", () -> LOOKUP.findGetter(Base.class, "shared", long.class));
        call("final field", () -> LOOKUP.findSetter(Base.class, "fixed", String.class));
        call("private elsewhere", () -> LOOKUP.findVirtual(String.class, "coder", methodType(byte.class)));
        show("abstract class", () -> LOOKUP.findConstructor(Number.class, methodType(void.class)).invoke());

        MethodHandle mix = LOOKUP.findStatic(Base.class, "mix",
                methodType(double.class, long.class, int.class, double.class, Object.class, float.class));
        // Past 127 calls, the class library compiles a form for this handle alone.
        double sum = 0;
        for (int i = 0; i < 300; i++) {
            sum += (double) mix.invokeExact(1L << 33, i, 0.5, (Object) "a", 0.25f);
        }
        print("exact", sum);
        show("converted", () -> mix.invoke(1, 'a', Integer.valueOf(2), 3, (short) 4));
        show("not exact", () -> (double) mix.invokeExact(1, 2, 3.0, "d", 5f));
        show("not convertible", () -> mix.invoke("a", 2, 3, 4, 5));
        show("wrong class", () -> LOOKUP.findVirtual(Named.class, "name", TEXT).invoke((Object) "x"));
        thrownBy("null receiver", () -> LOOKUP.findVirtual(Base.class, "name", TEXT).invoke((Base) null));
        thrownBy("null handle", () -> ((MethodHandle) null).invoke());
        show("invoke by reflection",
                () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(mix, (Object) args));
    }
}
