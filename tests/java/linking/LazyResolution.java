// modes: every
import static support.Show.*;

import support.World;

/** A loader is asked for a class only when it is needed, and a failure is remembered. */
public class LazyResolution {
    public static void main(String[] args) throws Exception {
        World world = new World("""
                public interface Marker
                public class Parent
                public class Child extends Parent implements Marker
                    public unused:LNever;
                    public static take(LNever;)LNever; { aconst_null, areturn }
                public class Element
                public class Literal
                """).logRequests();
        world.run("code that does not run links nothing", "iconst_1, ifne end, make Never, pop, end:");
        world.run("each class at its first use", """
                say start, make Child, say made, aconst_null
                invokestatic Child.take(LNever;)LNever;, say called
                iconst_1, anewarray Element, say array, ldc Literal.class, make Child""");

        String site = world.snippet("say before, make Late, areturn");
        world.showCall("missing at first", site);
        world.add("public class Late\npublic toString()String");
        world.showCall("the same site still fails", site);
        world.run("a site in another class succeeds", "make Late, areturn");
        world.showCall("and the first fails even now", site);

        attempt("reflection loads the types of fields", world.loadClass("Child")::getDeclaredFields);

        for (Throwable failure : new Throwable[] {new IllegalStateException("broken"),
                 new ClassNotFoundException("not here"), new LinkageError("custom"), null}) {
            int[] asked = {0};
            World failing = new World("") {
                @Override
                protected Class<?> findClass(String name) throws ClassNotFoundException {
                    if (!name.equals("Wanted")) {
                        return super.findClass(name);
                    }
                    asked[0]++;
                    return failure == null ? null : LazyResolution.<RuntimeException>raise(failure);
                }
            };
            failing.link("loader answers " + failure, "make Wanted");
            print("  times asked", asked[0]);
        }
        new World("") {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.equals("Wanted") ? String.class : super.findClass(name);
            }
        }.link("loader answers with another class", "make Wanted");
    }

    static <T extends Throwable> Class<?> raise(Throwable failure) throws T {
        throw (T) failure;
    }
}
