// options: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// modes: comp deopt
import static support.Show.*;

import java.util.function.BooleanSupplier;
import jdk.internal.misc.Unsafe;
import support.Await;
import support.Warm;

/** A method that is running when a final field is replaced may see the old object or the new, but never a mixture. */
public class ReplacedFinals {
    static final Unsafe U = Unsafe.getUnsafe();

    abstract static class Shape {
        abstract long size();
    }

    static final class Line extends Shape {
        long length = 1;

        @Override
        long size() {
            return length;
        }
    }

    static final class Dot extends Shape {
        long colour = 99;

        @Override
        long size() {
            return 0;
        }
    }

    record Box(Shape shape) {}

    static final Shape OWN = new Line(), OTHERS = new Line(), CLEARED = new Line();
    static final Box BOX = new Box(new Line());
    static final int[] TABLE = {1, 1, 1, 1, 1, 1};

    static void replace(String name, Object value) {
        try {
            U.putReference(ReplacedFinals.class, U.staticFieldOffset(ReplacedFinals.class.getDeclaredField(name)), value);
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    static volatile Runnable next;

    /** Is too recursive to be inlined whole, and has no untried path that would make its caller leave compiled code. */
    static void act(int depth) {
        if (depth > 0) {
            act(depth - 1);
        } else {
            next.run();
        }
    }

    static boolean own() {
        act(8);
        return OWN.size() <= 1;
    }

    static boolean others() {
        act(8);
        return OTHERS.size() <= 1;
    }

    static boolean nested() {
        act(8);
        return BOX.shape().size() <= 1;
    }

    static boolean cleared() {
        act(8);
        return CLEARED.size() == 1;
    }

    static boolean element(int index) {
        act(8);
        return TABLE[index] == 1;
    }

    static void check(String name, BooleanSupplier isSound, Runnable change) {
        next = () -> {};
        Warm.up(i -> isSound.getAsBoolean());
        next = () -> {
            change.run();
            System.gc();
        };
        try {
            print(name, isSound.getAsBoolean());
        } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
            print(name, true);
        }
    }

    static void elsewhere(Runnable change) {
        Thread thread = new Thread(change);
        thread.start();
        Await.until(() -> !thread.isAlive());
    }

    public static void main(String[] args) {
        check("on the same thread", ReplacedFinals::own, () -> replace("OWN", new Dot()));
        check("on another thread", ReplacedFinals::others, () -> elsewhere(() -> replace("OTHERS", new Dot())));
        check("in a record", ReplacedFinals::nested, () -> U.putReference(BOX, U.objectFieldOffset(Box.class, "shape"), new Dot()));
        check("with null", ReplacedFinals::cleared, () -> replace("CLEARED", null));
        check("with a shorter array", () -> element(5), () -> replace("TABLE", new int[1]));
    }
}
