// modes: every
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** The frames that stack traces show, and what they keep alive. */
public class Traces {
    /** Its field must not be mistaken for Throwable's. */
    static class Custom extends Exception {
        int depth = -1;

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    public static class Maker implements Supplier<Throwable> {
        final Throwable made = new Custom();

        public Throwable get() {
            return new Error();
        }
    }

    static Throwable make() {
        return new Custom();
    }

    static Throwable deep(int depth) {
        return depth == 0 ? new Error() : deep(depth - 1);
    }

    static void trace(String label, Throwable thrown) {
        print(label, (Object) thrown.getStackTrace());
    }

    static Throwable fromOwnLoader(WeakReference<?>[] loaderReference) throws Exception {
        URL[] path = {Traces.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader("own", path, null);
        loaderReference[0] = new WeakReference<>(loader);
        return (Throwable) ((Supplier<?>) loader.loadClass("Traces$Maker").getConstructor().newInstance()).get();
    }

    public static void main(String[] args) throws Throwable {
        trace("plain", make());
        print("own field", ((Custom) make()).depth);
        trace("in a constructor", new Maker().made);
        trace("lambda", ((Supplier<Throwable>) () -> make()).get());
        trace("library", List.of(1).stream().map(i -> make()).findAny().get());
        trace("reflection", (Throwable) Traces.class.getDeclaredMethod("make").invoke(null));
        trace("handle", (Throwable) MethodHandles.lookup()
                .findStatic(Traces.class, "make", MethodType.methodType(Throwable.class)).invokeExact());
        trace("refilled", deep(3).fillInStackTrace());
        print("limit", deep(2000).getStackTrace().length);
        StackTraceElement element = List.of(1).stream().map(i -> make()).findAny().get().getStackTrace()[2];
        print("element", element.getModuleName(), element.getModuleVersion(), element.getClassLoaderName());

        WeakReference<?>[] loader = new WeakReference<?>[1];
        Throwable foreign = fromOwnLoader(loader);
        System.gc();
        print("kept loaded", loader[0].get() != null, foreign.getStackTrace()[0]);

        CountDownLatch done = new CountDownLatch(1);
        Thread waiter = new Thread(() -> attempt("waiter", done::await));
        print("unstarted", (Object) waiter.getStackTrace());
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        print("other thread", java.util.Arrays.stream(waiter.getStackTrace())
                .map(frame -> frame.toString().replaceAll("Lambda\\$\\d+/0x\\p{XDigit}+", "Lambda")).toList());
        print("all threads", Thread.getAllStackTraces().get(waiter).length,
                Thread.getAllStackTraces().get(Thread.currentThread()));
        done.countDown();
        waiter.join();
        print("ended", (Object) waiter.getStackTrace());
    }
}
