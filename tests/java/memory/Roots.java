// modes: stress verify
// tags: sanitize
import static support.Show.print;

/** An object survives, and is found after it moves, wherever its only reference is kept. */
public class Roots {
    static Object inStatic;

    static class Pair {
        final Object first;
        final Object second;

        Pair(Object first, Object second) {
            System.gc();
            this.first = first;
            this.second = second;
        }
    }

    static Object fresh(String text) {
        Object made = new StringBuilder(text);
        System.gc();
        return made;
    }

    static Object throughFinally() {
        try {
            return fresh("result");
        } finally {
            System.gc();
        }
    }

    /** The same slots hold references on one path, and numbers that look like them on the other. */
    static void sharedSlots(boolean references) {
        if (references) {
            Object a = fresh("a"), b = fresh("b");
            print("slots", a, b);
        } else {
            long a = 0x0001000000020000L;
            int b = 0x30000;
            System.gc();
            print("slots", a, b);
        }
        System.gc();
    }

    static String inEveryFrame(int depth) {
        Object mine = new int[] {depth};
        String below = depth == 0 ? fresh("").toString() : inEveryFrame(depth - 1);
        return below.concat(Integer.toString(((int[]) mine)[0]));
    }

    public static void main(String[] args) {
        inStatic = fresh("static");
        Object local = fresh("local");
        Pair pair = new Pair(fresh("operand"), new Pair(fresh("argument"), fresh("nested")).first);
        print("kept", inStatic, local, pair.first, pair.second, throughFinally(), inEveryFrame(9));
        sharedSlots(true);
        sharedSlots(false);

        try {
            try {
                throw new IllegalStateException(fresh("in flight").toString());
            } finally {
                System.gc();
            }
        } catch (IllegalStateException e) {
            System.gc();
            print("exception", e, e.getStackTrace());
        }

        String interned = fresh("interned once").toString().intern();
        int hash = System.identityHashCode(local), classHash = Pair.class.hashCode();
        System.getProperties().put("from an object made at boot", fresh("property"));
        synchronized (local) {
            System.gc();
            print("identity", Thread.holdsLock(local), System.identityHashCode(local) == hash,
                    pair.getClass().hashCode() == classHash,
                    fresh("interned once").toString().intern() == interned);
        }
        print("boot object", System.getProperties().get("from an object made at boot"));
    }
}
