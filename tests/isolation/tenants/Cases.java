import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/** What the tenants share. A tenant is a class of static methods, and its argument names one. */
final class Cases {
    interface Action {
        void run() throws Throwable;
    }

    private Cases() {}

    static void run(Class<?> tenant, String name) throws Throwable {
        try {
            tenant.getDeclaredMethod(name).invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void ready() {
        System.out.println("ready");
    }

    static void stay() {
        while (true) {
            LockSupport.park();
        }
    }

    static void spin() {
        while (true) {}
    }

    static Thread spawn(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable e) {
                e.printStackTrace();
            }
        });
        thread.start();
        return thread;
    }

    static Unsafe unsafe() throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (Unsafe) field.get(null);
    }
}
