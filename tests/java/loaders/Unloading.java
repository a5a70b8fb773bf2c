// modes: every verify deopt
// tags: sanitize
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;
import support.Await;
import support.World;

/** A loader and its classes live exactly as long as something can still reach one of them. */
public class Unloading {
    static final String PLUGIN = """
            public class Sibling
                public static state:Object
                static <clinit>()V { make java/util/ArrayList, putstatic Sibling.state:Object, return }
            public class Plugin implements java/util/function/Supplier
                public get()Object { getstatic Sibling.state:Object, areturn }
                public static fail()Object { make java/lang/Throwable, areturn }
            """;

    interface Anchor {
        Object of(Class<?> plugin) throws Throwable;
    }

    static Object anchor;
    static Reference<Object> loader;
    static Reference<Object> state;

    static void load(Anchor kind) throws Throwable {
        World world = new World(PLUGIN);
        Class<?> plugin = world.loadClass("Plugin");
        loader = new WeakReference<>(world);
        state = new WeakReference<>(((Supplier<?>) plugin.getConstructor().newInstance()).get());
        anchor = kind.of(plugin);
    }

    static void check(String label, Anchor kind) throws Throwable {
        load(kind);
        System.gc();
        System.gc();
        print(label, "keeps the loader", !loader.refersTo(null), "and statics", !state.refersTo(null));
        anchor = null;
        print("  then both go", Await.collected(() -> loader.refersTo(null) && state.refersTo(null)));
    }

    /** Called by a class whose frame is the only thing left of its loader. */
    public static void collectBelow() {
        System.gc();
        print("a running method keeps its loader", !loader.refersTo(null));
    }

    static Runnable runner() throws Exception {
        World world = new World("""
                public class Runner implements java/lang/Runnable
                    public run()V {
                        aconst_null, astore 0, invokestatic Unloading.collectBelow()V
                        ldc "still-runs", print Object, return }""");
        loader = new WeakReference<>(world);
        return (Runnable) world.loadClass("Runner").getConstructor().newInstance();
    }

    public static void main(String[] args) throws Throwable {
        check("nothing", plugin -> null);
        check("the loader", Class::getClassLoader);
        check("a class", plugin -> plugin);
        check("an instance", plugin -> plugin.getConstructor().newInstance());
        check("an empty array", plugin -> java.lang.reflect.Array.newInstance(plugin, 0, 0));
        check("a method", plugin -> plugin.getMethod("get"));
        check("a method handle", plugin -> MethodHandles.lookup().unreflect(plugin.getMethod("fail")));
        check("a stack trace", plugin -> plugin.getMethod("fail").invoke(null));
        check("a subclass in another loader", plugin ->
                new World("heir", null, "public class Heir extends Plugin") {
                    Class<?> defineOnce() throws Exception {
                        try {
                            return borrow("Plugin", plugin.getClassLoader()).loadClass("Heir");
                        } finally {
                            borrow("Plugin", null);
                        }
                    }
                }.defineOnce());
        runner().run();
    }
}
