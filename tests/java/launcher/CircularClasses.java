// tags: launcher
import support.Launcher;

/** Classes that are among their own supertypes, on each of the paths that the built-in loaders read. */
public class CircularClasses {
    public static class Asker {
        public static void main(String[] names) {
            for (String name : names) {
                try {
                    System.out.println(Class.forName(name));
                } catch (ClassNotFoundException | LinkageError thrown) {
                    System.out.println(thrown);
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Launcher.classes("cycles", """
                public class Own extends Own
                public interface Face implements Face
                public class A extends B
                public class B extends C
                public class C extends B
                """);
        Launcher.classes("patch", "public class java/util/Own extends java/util/Own");
        String own = Launcher.ownClassPath(), asker = Asker.class.getName();
        Launcher.launch("-cp", own + ":cycles", asker, "Own", "Face", "A", "C", "Own");
        Launcher.launch("-Xbootclasspath/a:cycles", "-cp", own, asker, "Own", "Face", "A", "C", "Own");
        Launcher.launch("--patch-module", "java.base=patch", "-cp", own, asker, "java.util.Own");
        Launcher.launch("-cp", "cycles", "Own");
    }
}
