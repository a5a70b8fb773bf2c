// modes: every verify deopt
// tags: sanitize
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.function.Supplier;
import support.World;

/** What a stack trace holds: lines, modules and loaders, and which frames it leaves out. */
public class StackTraces {
    static class Custom extends RuntimeException {
        Custom() {
            this("custom");
        }

        Custom(String message) {
            super(message);
        }

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static class Quiet extends RuntimeException {
        Quiet() {
            super("quiet", null, false, false);
        }
    }

    static class Holder {
        static final Throwable FROM_INITIALISER = new Throwable();
        final Throwable fromConstructor = new Throwable();
    }

    static Throwable nested(int depth) {
        return depth == 0 ? new Throwable("deep") : nested(depth - 1);
    }

    static void trace(String label, Value source) {
        Throwable throwable;
        try {
            throwable = (Throwable) source.get();
        } catch (Throwable thrown) {
            throwable = thrown;
        }
        System.out.println(label);
        throwable.printStackTrace(System.out);
    }

    public static void main(String[] args) throws Throwable {
        trace("recursion", () -> nested(2));
        trace("the exception's own constructors are left out", Custom::new);
        trace("not writable", Quiet::new);
        trace("class initialiser", () -> Holder.FROM_INITIALISER);
        trace("constructor", () -> new Holder().fromConstructor);
        trace("filled in again", () -> nested(3).fillInStackTrace());
        trace("cause", () -> new Exception("outer", nested(1)));
        trace("in the class library", () -> List.of().get(0));
        trace("in a platform module", () -> java.sql.Date.valueOf("never"));
        trace("in a native method", () -> {
            Thread.sleep(-1);
            return null;
        });
        trace("reflection", () -> StackTraces.class.getDeclaredMethod("nested", int.class)
                .invoke(null, 0));
        trace("method handle", () -> MethodHandles.lookup()
                .findStatic(StackTraces.class, "nested", MethodType.methodType(Throwable.class, int.class))
                .invoke(0));
        Supplier<Throwable> reference = Throwable::new;
        trace("method reference", reference::get);
        trace("one expression over several lines", () -> new StringBuilder()
                .append("x")
                .deleteCharAt(0)
                .substring(1)
                .length());
        trace("named loader and no source", () -> new World("""
                public class Bare
                public static make()Object { make java/lang/Throwable, areturn }""").call("Bare.make"));

        print("depth is capped", nested(2000).getStackTrace().length);
        print("current thread", (Object) Thread.currentThread().getStackTrace());
        for (StackTraceElement e : Thread.currentThread().getStackTrace()) {
            print("element", e.getClassLoaderName(), e.getModuleName(), e.getModuleVersion(),
                    e.getClassName(), e.getMethodName(), e.getFileName(), e.getLineNumber(),
                    e.isNativeMethod());
        }
    }
}
