// tags: launcher
// releases: 21 25
import static support.Launcher.*;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;

/** What the options that came after 17 do. */
public class NewOptions {
    public static class Finalizing {
        static volatile boolean finalized;

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            finalized = true;
        }

        public static void main(String[] args) throws InterruptedException {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            PhantomReference<Object> gone = new PhantomReference<>(new Finalizing(), queue);
            while (queue.remove(10) != gone) {
                System.gc();
            }
            System.out.println(finalized);
        }
    }

    public static class Peeking {
        public static void main(String[] args) throws ReflectiveOperationException {
            Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            try {
                System.out.println(unsafe.getType().getMethod("allocateMemory", long.class).invoke(unsafe.get(null), 0L));
            } catch (InvocationTargetException e) {
                System.out.println(e.getCause());
            }
        }
    }

    public static class Loading {
        @SuppressWarnings("restricted")
        public static void main(String[] args) {
            try {
                System.loadLibrary("absent");
            } catch (UnsatisfiedLinkError | IllegalCallerException e) {
                System.out.println(e.getClass());
            }
        }
    }

    static void start(Class<?> main, String... options) throws Exception {
        ProcessBuilder builder = command(options);
        builder.command().addAll(java.util.List.of("-cp", ownClassPath(), main.getName()));
        finish(builder);
    }

    public static void main(String[] args) throws Exception {
        start(Finalizing.class, "--finalization=enabled");
        start(Finalizing.class, "--finalization=disabled");
        if (Runtime.version().feature() >= 25) {
            start(Peeking.class, "--sun-misc-unsafe-memory-access=allow");
            start(Peeking.class, "--sun-misc-unsafe-memory-access=deny");
            start(Loading.class, "--illegal-native-access=allow");
            start(Loading.class, "--illegal-native-access=deny");
            start(Loading.class, "--illegal-native-access=deny", "--enable-native-access=ALL-UNNAMED");
            refused("--illegal-native-access", "--illegal-native-access=maybe", "-version");
        }
    }
}
