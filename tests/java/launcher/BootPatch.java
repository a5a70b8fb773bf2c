// tags: launcher full sanitize
// modes: stress
// timeout: 400
import static support.Launcher.*;

import java.util.stream.IntStream;
import support.Assembler;

/** --patch-module adds classes to the bootstrap loader's modules, in old packages and in new, and
 * needs no permission from a security manager. */
public class BootPatch {
    public static class Report {
        @SuppressWarnings("removal")
        static Object find(String name) {
            try {
                Class<?> found = Class.forName(name);
                return (System.getSecurityManager() == null ? found.getClassLoader() + " " : "") + found.getModule()
                        + " " + found.getSuperclass();
            } catch (ClassNotFoundException | LinkageError e) {
                return e;
            }
        }

        public static void main(String[] args) {
            System.out.println(IntStream.range(0, 8).parallel().mapToObj(i -> find("java.util.Heir")).distinct().toList());
            for (String name : new String[] {"fresh.Base", "java.util.Orphan", "java.util.Gone", "java.sql.Extra",
                    "java.util.logging.Extra"}) {
                System.out.println(name + ": " + find(name));
            }
        }
    }

    /** The library asks the bootstrap loader for a class of such a handle before it makes one. */
    public static class Bind {
        public static void main(String[] args) throws Throwable {
            var identity = java.lang.invoke.MethodHandles.identity(int.class);
            System.out.println((int) identity.invoke((Object) 7));
        }
    }

    public static void main(String[] args) throws Exception {
        classes("base", """
                public class fresh/Base
                public class java/util/Orphan extends java/util/Gone
                """);
        classes("logging", "public class java/util/logging/Extra");
        classes("sql", "public class java/sql/Extra");
        jar("base.jar", "", Assembler.assemble("public class java/util/Heir extends fresh/Base"));
        boolean hasManagers = Runtime.version().feature() < 25;
        for (String manager : (hasManagers ? "disallow default" : "disallow").split(" ")) {
            launch("--patch-module", "java.base=absent:base:base.jar", "--patch-module", "java.logging=logging",
                    "--patch-module", "java.sql=sql", "-Djava.security.manager=" + manager, "-cp", ownClassPath(),
                    "BootPatch$Report");
        }
        launch("--patch-module", "java.base=base", "-Djdk.image.use.jvm.map=false", "-cp", ownClassPath(),
                "BootPatch$Bind");
    }
}
