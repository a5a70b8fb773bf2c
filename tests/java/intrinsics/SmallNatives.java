// modes: every
import static support.Tally.repeat;

import java.io.Serializable;
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import support.Tally;

/** The natives of Object, Class and their kin that programs call in loops. */
public class SmallNatives {
    static final int CASES = 30_000;

    static class Plain {
        long number;
        String text;

        Plain copy() throws CloneNotSupportedException {
            return (Plain) clone();
        }
    }

    static class Copyable extends Plain implements Cloneable {
        byte extra = 7;
    }

    static final Object[] VALUES = {null, "text", 1, new int[3], new String[2][], new ArrayList<>(), new Copyable(),
        new Object(), (Runnable) () -> {}};
    static final Class<?>[] CLASSES = {null, int.class, void.class, Object.class, Number.class, Integer.class,
        List.class, Serializable.class, Cloneable.class, int[].class, Object[].class, Object[][].class, Plain.class,
        Copyable.class, VALUES[8].getClass()};

    static void classes(Random random, Tally tally) {
        Class<?> cls = CLASSES[random.nextInt(CLASSES.length)];
        tally.add(cls.isInstance(VALUES[random.nextInt(VALUES.length)]));
        tally.add(cls.isArray());
        tally.add(cls.isInterface());
        tally.add(cls.isPrimitive());
        tally.add(cls.isHidden());
        tally.add(String.valueOf(cls.getSuperclass()).hashCode());
        tally.add(cls.isAssignableFrom(CLASSES[random.nextInt(CLASSES.length)]));
        tally.add(Array.getLength(Array.newInstance(cls, random.nextInt(9) - 1)));
    }

    static void objects(Random random, Tally tally) {
        Object value = VALUES[random.nextInt(VALUES.length)], fresh = new Object();
        tally.add(System.identityHashCode(value) == 0);
        tally.add(fresh.hashCode() == System.identityHashCode(fresh));
        tally.add(new WeakReference<>(value).refersTo(VALUES[1]));
        tally.add(new PhantomReference<>(value, null).refersTo(null));
        synchronized (VALUES[1]) {
            tally.add(Thread.holdsLock(value));
        }
        tally.add(Array.getLength(value));
    }

    static void clones(Random random, Tally tally) throws CloneNotSupportedException {
        Plain original = random.nextInt(9) == 0 ? new Plain() : new Copyable();
        original.number = random.nextLong();
        original.text = Long.toString(original.number);
        Plain copy;
        synchronized (original) {
            copy = original.copy();
            tally.add(Thread.holdsLock(copy));
        }
        tally.add(copy.number + copy.text.hashCode() + ((Copyable) copy).extra);
        tally.add(copy.text.getBytes().clone());
        tally.add(Thread.State.values()[random.nextInt(6)].ordinal());
    }

    /** A loop that waits for the clock must see it move. */
    static void clocks(Random random, Tally tally) {
        long nanos = System.nanoTime(), millis = System.currentTimeMillis();
        while (System.nanoTime() - nanos < 2_000_000 || System.currentTimeMillis() == millis) {
            Thread.onSpinWait();
        }
        tally.add(1);
    }

    public static void main(String[] args) {
        repeat("classes", CASES, SmallNatives::classes);
        repeat("objects", CASES, SmallNatives::objects);
        repeat("clones", CASES, SmallNatives::clones);
        repeat("clocks", 20, SmallNatives::clocks);
    }
}
