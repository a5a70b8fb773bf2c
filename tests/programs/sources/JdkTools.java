import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import jdk.jshell.JShell;
import jdk.jshell.SnippetEvent;

/** The JDK's own tools build, pack, inspect and document a module, and JShell evaluates snippets. */
public class JdkTools {
    static void run(String command) {
        String[] words = command.split(" ", 2);
        int status = ToolProvider.findFirst(words[0]).orElseThrow().run(System.out, System.out, words[1].split(" "));
        if (status != 0) {
            throw new IllegalStateException(command + " ended with " + status);
        }
    }

    public static void main(String[] args) throws Exception {
        Files.writeString(Files.createDirectories(Path.of("src/reef")).resolve("Tide.java"), """
                package reef;

                /** A {@link Record} of the water's height. */
                public record Tide(double metres) {
                    /** {@return what it is called} */
                    public String name() {
                        return java.util.logging.Level.INFO + (metres > 1 ? "high" : "low");
                    }
                }
                """);
        Files.writeString(Path.of("src/module-info.java"), "module reef { requires java.logging; exports reef; }");
        run("javac -d out/classes src/module-info.java src/reef/Tide.java");
        run("jar --create --file reef.jar -C out/classes .");
        run("javap -p -c -cp reef.jar reef.Tide");
        run("jdeps -verbose:class reef.jar");
        run("javadoc -quiet -notimestamp -noindex -Xdoclint:none -d out/docs -sourcepath src --module reef");

        try (JShell shell = JShell.builder().executionEngine("local").build()) {
            for (String snippet : new String[] {"int twice(int n) { return 2 * n; }", "twice(21)", "1 / (twice(1) - 2)"}) {
                for (SnippetEvent event : shell.eval(snippet)) {
                    System.out.println(event.status() + " " + event.value() + " " + event.exception());
                }
            }
        }
    }
}
