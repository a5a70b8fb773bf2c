// tags: launcher
// releases: 21 25
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;

/** A main that is not static, not public or has no arguments; 21 takes those only as a preview. */
public class MainForms {
    static class Instance {
        final String made = "constructed";

        void main(String[] args) {
            System.out.println(made + " " + args[0]);
        }
    }

    static class Bare {
        static void main() {
            System.out.println("static, without arguments");
        }
    }

    interface Defaulted {
        default void main() {
            System.out.println("inherited by " + getClass().getName());
        }
    }

    static class Heir implements Defaulted {
    }

    static class Both {
        void main() {
            System.out.println("without arguments");
        }

        protected void main(String[] args) {
            System.out.println("with arguments");
        }
    }

    static class Throwing {
        Throwing() {
            throw new IllegalStateException("in the constructor");
        }

        void main() {
            System.out.println("not reached");
        }
    }

    static class Unmakeable {
        Unmakeable(int unused) {
        }

        void main() {
            System.out.println("not reached");
        }
    }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"Instance", "Bare", "Heir", "Both", "Throwing", "Unmakeable"}) {
            launch("--enable-preview", "-cp", ownClassPath(), "MainForms$" + name, "argument");
        }
        launch("-cp", ownClassPath(), "MainForms$Instance", "no preview");
        Files.writeString(Path.of("Compact.java"), "void main() { System.out.println(\"compact\"); }");
        launch("--enable-preview", "--source", String.valueOf(Runtime.version().feature()), "Compact.java");
    }
}
