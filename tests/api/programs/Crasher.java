import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Crashes the VM on a thread named "doomed", in the way that its argument names. The property "library" is crasher.c. */
public class Crasher {
    private static native void writeToNull();

    private static native int divide(int dividend);

    private static native void trap();

    private static native void failAssertion();

    private static native int recurse();

    private static final class Box {
        Box next = this;
        int value;
    }

    private static volatile int sink;

    /** Makes a field refer to what lies far past the heap. */
    private static void forge(Object holder, Field field) throws ReflectiveOperationException {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Method offset = instance.getType().getMethod("objectFieldOffset", Field.class);
        Method put = instance.getType().getMethod("putInt", Object.class, long.class, int.class);
        put.invoke(instance.get(null), holder, offset.invoke(instance.get(null), field), -8);
    }

    private static int follow(Box box, int depth) {
        return depth > 0 ? follow(box, depth - 1) + 1
                : box.next.value;
    }

    private static void followForged() throws ReflectiveOperationException {
        Box box = new Box();
        for (int i = 0; i < 20_000; i++) {
            sink = follow(box, 6);
        }
        forge(box, Box.class.getDeclaredField("next"));
        sink = follow(box, 6);
    }

    private static void crash(String way) throws ReflectiveOperationException {
        if (way.equals("forged")) {
            followForged();
        }
        System.load(System.getProperty("library"));
        switch (way) {
            case "null" -> writeToNull();
            case "divide" -> sink = divide(7);
            case "trap" -> trap();
            case "assert" -> failAssertion();
            case "recurse" -> sink = recurse();
            case "nameless" -> {
                // Java 25 needs these classes to link a native method, and loading one reads the name too.
                new java.util.concurrent.ConcurrentHashMap<>().values().iterator();
                forge(Thread.currentThread(), Thread.class.getDeclaredField("name"));
                writeToNull();
            }
            default -> throw new IllegalArgumentException(way);
        }
    }

    public static void main(String[] args) {
        if (Boolean.getBoolean("closes")) {
            System.err.close();
        }
        new Thread(() -> {
            try {
                crash(args[0]);
            } catch (ReflectiveOperationException e) {
                System.out.println(e);
            }
        }, "doomed").start();
    }
}
