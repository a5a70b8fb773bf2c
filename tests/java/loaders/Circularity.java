// modes: every
// tags: sanitize
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import support.Assembler;

/** Classes that are among their own supertypes (JVMS 5.3.5), however they come to be defined. */
public class Circularity {
    static final String[] CYCLES = {
        "public class A extends A",
        "public class A implements A",
        "public interface A implements A",
        "public class A extends B\npublic class B extends A",
        "public class A implements B\npublic interface B implements C\npublic interface C implements B",
        "public class A extends B\npublic class B extends C\npublic class C implements A",
    };

    /** Knows all the classes, or all but the first. */
    static class Loader extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        Map<String, byte[]> classes;
        boolean knowsFirst;
        String asked = "";

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            asked += " " + name;
            if (!classes.containsKey(name) || name.equals("A") && !knowsFirst) {
                throw new ClassNotFoundException(name);
            }
            return define(name, classes.get(name));
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }

        MethodHandles.Lookup lookup() throws Exception {
            byte[] host = Assembler.assembleOne("""
                    public class Host
                    public static lookup()Object {
                        invokestatic java/lang/invoke/MethodHandles.lookup()Ljava/lang/invoke/MethodHandles$Lookup;, areturn }
                    """);
            return (MethodHandles.Lookup) define("Host", host).getMethod("lookup").invoke(null);
        }
    }

    interface Way {
        Object define(Loader loader, byte[] first) throws Exception;
    }

    static void tryAll(String label, Way way) {
        print(label);
        for (String cycle : CYCLES) {
            for (int variant = 0; variant < 4; variant++) {
                Loader loader = variant < 2 ? new Loader() : new Loader() {};
                loader.classes = Assembler.assemble(cycle);
                loader.knowsFirst = variant % 2 == 0;
                show("  " + cycle.replace("public ", "").replace("\n", "; ") + " #" + variant,
                        () -> way.define(loader, loader.classes.get("A")));
                print("    asked for", loader.asked);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        tryAll("defineClass", (loader, first) -> loader.define("A", first));
        tryAll("defineClass without a name", (loader, first) -> loader.define(null, first));
        tryAll("loadClass", (loader, first) -> loader.loadClass("A"));
        tryAll("forName", (loader, first) -> Class.forName("[LA;", false, loader));
        tryAll("Lookup.defineClass", (loader, first) -> loader.lookup().defineClass(first));
        tryAll("defineHiddenClass", (loader, first) -> loader.lookup().defineHiddenClass(first, true).lookupClass());

        byte[] cyclic = Assembler.assembleOne(CYCLES[0]);
        Loader loader = new Loader();
        loader.classes = Map.of();
        show("a failure", () -> loader.define("A", cyclic));
        show("leaves the name free", () -> loader.define("A", Assembler.assembleOne("public class A")));
        show("a hidden class may extend its namesake",
                () -> loader.lookup().defineHiddenClass(cyclic, true).lookupClass().getSuperclass());
        show("any other is a duplicate", () -> {
            try {
                return loader.define("A", cyclic);
            } catch (LinkageError error) {
                return error.getClass();
            }
        });
    }
}
