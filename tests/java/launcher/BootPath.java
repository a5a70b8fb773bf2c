// tags: launcher sanitize
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import support.Assembler;

/** -Xbootclasspath/a gives the bootstrap loader more classes, packages and resources. */
public class BootPath {
    public static class Report {
        static Object find(String name) {
            try {
                Class<?> found = Class.forName(name);
                return found.getClassLoader() + " " + found.getModule().isNamed() + " "
                        + found.getProtectionDomain().getCodeSource() + " " + found.getSuperclass();
            } catch (ClassNotFoundException | LinkageError e) {
                return e;
            }
        }

        public static void main(String[] args) throws Exception {
            System.out.println(IntStream.range(0, 8).parallel().mapToObj(i -> find("jarred.Heir")).distinct().toList());
            for (String name : new String[] {"loose.Base", "Unnamed", "loose.Orphan", "java.util.Extra", "loose.Gone"}) {
                System.out.println(name + ": " + find(name));
            }
            System.out.println(Class.forName("jarred.Heir", false, null).getPackage().getImplementationTitle());
            System.out.println(Arrays.stream(Package.getPackages()).anyMatch(p -> p.getName().equals("loose")));
            System.out.println(ClassLoader.getPlatformClassLoader().getResource("note.txt") != null);
            System.out.println(System.getProperty("jdk.boot.class.path.append"));
        }
    }

    public static void main(String[] args) throws Exception {
        classes("boot", """
                public class loose/Base
                public class Unnamed
                public class loose/Orphan extends loose/Gone
                public class java/util/Extra
                """);
        Files.writeString(Path.of("boot/note.txt"), "text");
        Files.writeString(Path.of("broken.jar"), "no archive");
        jar("boot.jar", "Implementation-Title: Added\n", Assembler.assemble("public class jarred/Heir extends loose/Base"));
        launch("-Xbootclasspath/a:absent:broken.jar:boot", "-Xbootclasspath/a:boot.jar", "-cp", ownClassPath(),
                "BootPath$Report");

        classes("both", printing("Main", "ldc Main.class, invokevirtual java/lang/Class.getClassLoader()Ljava/lang/ClassLoader;"));
        launch("-Xbootclasspath/a:both", "-cp", "both", "Main");
        refused("-Xbootclasspath/p", "-Xbootclasspath/p:boot", "Main");
    }
}
