// tags: launcher
import static support.Assembler.assemble;
import static support.Launcher.*;

/** Where the class path comes from, and the order of its entries. */
public class ClassPath {
    static String which(String place) {
        return printing("Which", "ldc \"" + place + ":\", ldc \"java.class.path\", "
                + "invokestatic java/lang/System.getProperty(String)String, invokevirtual String.concat(String)String");
    }

    static void withVariable(String value, String... arguments) throws Exception {
        ProcessBuilder builder = command(arguments);
        builder.environment().put("CLASSPATH", value);
        finish(builder);
    }

    public static void main(String[] args) throws Exception {
        classes(".", which("here"));
        classes("first", which("first"));
        classes("second", which("second"));
        jar("lib/only.jar", "", assemble(which("jar")));
        classes("lib", which("beside-the-jar"));

        launch("Which");
        launch("-cp", "first:second", "Which");
        launch("-classpath", "absent:second/:first", "Which");
        launch("--class-path", "first", "--class-path=second", "Which");
        launch("-Djava.class.path=second", "Which");
        launch("-cp", ":first", "Which");
        launch("-cp", "lib/*", "Which");
        launch("-cp", "first/*", "Which");
        launch("-cp", "absent:".repeat(2000) + "first", "Which");
        withVariable("second", "Which");
        withVariable("lib/*", "Which");
        withVariable("second", "-cp", "first", "Which");
    }
}
