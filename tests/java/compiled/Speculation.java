// modes: comp deopt
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.function.IntSupplier;
import support.Warm;

/** When what compiled code assumed stops being true, the program cannot tell. */
public class Speculation {
    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static Shape shape = new Shape();

    /** By name, so that not even the verifier loads the subclass sooner. */
    static void loadSubclass() {
        try {
            shape = (Shape) Class.forName("Speculation$Square").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long countSides(int count, int change) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            if (i == change) {
                loadSubclass();
            }
            sum += shape.sides();
        }
        return sum;
    }

    static class Link {
        Link other;
        long wide;
        double real;
        byte narrow;
    }

    static Link leaked;

    /** Objects that never existed, with a cycle and a lock among them, must appear as they would be. */
    static long unseen(int n, boolean leaks) {
        Link a = new Link(), b = new Link();
        long[] array = {n, ~n};
        Integer boxed = n & 63;
        a.other = b;
        b.other = a;
        a.wide = (long) n << 33;
        b.real = n / 4.0;
        b.narrow = (byte) n;
        synchronized (a) {
            synchronized (b) {
                array[1]++;
                if (leaks) {
                    leaked = a;
                    print("unseen", Thread.holdsLock(a), Thread.holdsLock(b), leaked.other == b, b.other == leaked,
                            boxed == Integer.valueOf(n & 63), array);
                    leaked.other.narrow--;
                }
            }
        }
        return a.wide + (long) b.real + b.narrow + array[1] + boxed;
    }

    /** Checks that were moved out of the loop must not fail before its earlier turns have run. */
    static int copy(int[] from, int[] to, int count, Link link) {
        int i = 0;
        try {
            for (; i < count; i++) {
                to[i] = 1;
                to[i] += from[i] + link.narrow;
            }
        } catch (RuntimeException e) {
            return ~i;
        }
        return i;
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static long callSite(int count) throws Throwable {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += (int) INVOKER.invokeExact();
            if (i % 100_000 == 99_999) {
                SITE.setTarget(MethodHandles.constant(int.class, i));
            }
        }
        return sum;
    }

    static class Holder {
        final int value;

        Holder(int value) {
            this.value = value;
        }
    }

    static final Holder HOLDER = new Holder(1);
    static final int[] TABLE = {1};

    static int readConstants() {
        return HOLDER.value + TABLE[0];
    }

    static int supply(IntSupplier supplier) {
        return supplier.getAsInt();
    }

    public static void main(String[] args) throws Throwable {
        Warm.up(n -> countSides(3, -1));
        print("new subclass", countSides(200_000, 150_000));

        Warm.up(n -> unseen(n, false));
        print("unseen", unseen(-77, true), Thread.holdsLock(leaked));

        Warm.up(n -> copy(new int[9], new int[9], 9, leaked));
        int[] to = new int[9];
        print("short source", copy(new int[4], to, 9, leaked), to);
        print("null", copy(to, to, 9, null), copy(null, null, 0, null), to);

        print("call site", callSite(300_000));

        Warm.up(n -> readConstants());
        var field = Holder.class.getDeclaredField("value");
        field.setAccessible(true);
        field.set(HOLDER, 20);
        TABLE[0] = 300;
        print("not constant", readConstants());

        Warm.up(n -> supply(() -> n));
        print("other receivers", supply(() -> 2), supply("abc"::length), supply(shape::sides));
        thrownBy("null receiver", () -> supply(null));
    }
}
