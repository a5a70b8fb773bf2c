// modes: every comp
// tags: sanitize
import static java.lang.invoke.MethodType.methodType;
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import support.World;

/** What initialises a class, and what does not (JVMS 5.5). Each case has classes of its own. */
public class Triggers {
    static final String CLASSES = """
            public interface Plain
                public static final plain:Object
                public static helper()V { return }
                public abstract unimplemented()V
                static <clinit>()V { say Plain, return }
            public interface WithDefault
                public m()V { return }
                static <clinit>()V { say WithDefault, return }
            public interface Extension implements WithDefault
                public static final extension:Object
                static <clinit>()V { say Extension, return }
            public interface WithPrivate
                private m()V { return }
                static <clinit>()V { say WithPrivate, return }
            public class Parent
                public static inherited:I
                public static inheritedMethod()V { return }
                static <clinit>()V { say Parent, return }
            public class Target extends Parent implements Plain Extension WithPrivate
                public static own:I
                public static final constant:I = 7
                public instance:I
                public static method()V { return }
                static <clinit>()V { say Target, return }
            """;

    static final String[] CODE = {
        "new Target, say allocated",
        "getstatic Target.own:I",
        "getstatic Target.constant:I",
        "say argument, iconst_1, putstatic Target.own:I",
        "invokestatic Target.method()V",
        "getstatic Target.inherited:I",
        "iconst_1, putstatic Target.inherited:I",
        "invokestatic Target.inheritedMethod()V",
        "getstatic Target.plain:Object",
        "getstatic Extension.extension:Object",
        "invokestatic Plain.helper()V interface",
        "iconst_1, anewarray Target",
        "iconst_1, iconst_1, multianewarray [[LTarget; 2",
        "ldc Target.class",
        "ldc \"x\", instanceof Target",
        "ldc H_INVOKESTATIC=Target.method()V",
        "ldc (LTarget;)V",
        "getstatic Target.gone:I",
        "getstatic Target.instance:I",
    };

    interface Use {
        void on(Class<?> target) throws Throwable;
    }

    static {
        print("the main class, before main");
    }

    static class Outer {
        static final int CONSTANT = 7;

        static {
            print("  Outer");
        }

        static class Nested {
            static {
                print("  Nested");
            }
        }
    }

    static void check(String label, Use use) {
        attempt(label, () -> use.on(new World(CLASSES).loadClass("Target")));
    }

    static void call(MethodHandle handle, Object... arguments) throws Throwable {
        print("  handle made");
        handle.invokeWithArguments(arguments);
    }

    public static void main(String[] args) {
        for (String code : CODE) {
            new World(CLASSES).run(code, code);
        }

        check("loadClass", c -> {});
        check("forName", c -> Class.forName("Target", true, c.getClassLoader()));
        check("forName without", c -> Class.forName("Target", false, c.getClassLoader()));
        check("forName of an array", c -> Class.forName("[LTarget;", true, c.getClassLoader()));
        check("listing members", c -> print("  members", c.getFields().length, c.getMethods().length,
                c.getConstructors().length, c.getAnnotations()));
        check("Array.newInstance", c -> java.lang.reflect.Array.newInstance(c, 1));
        check("Constructor.newInstance", c -> c.getConstructor().newInstance());
        check("Method.invoke", c -> c.getMethod("method").invoke(null));
        check("Field.get", c -> c.getField("own").get(null));
        check("Field.get of the parent's", c -> c.getField("inherited").get(null));

        MethodHandles.Lookup lookup = MethodHandles.publicLookup();
        check("REF_getStatic", c -> call(lookup.findStaticGetter(c, "own", int.class)));
        check("REF_putStatic", c -> call(lookup.findStaticSetter(c, "own", int.class), 1));
        check("REF_invokeStatic", c -> call(lookup.findStatic(c, "method", methodType(void.class))));
        check("REF_newInvokeSpecial", c -> call(lookup.findConstructor(c, methodType(void.class))));
        check("a handle to an instance field", c -> lookup.findGetter(c, "instance", int.class));
        check("ensureInitialized", lookup::ensureInitialized);

        print("a compile-time constant", Outer.CONSTANT);
        attempt("a static nested class", Outer.Nested::new);
    }
}
