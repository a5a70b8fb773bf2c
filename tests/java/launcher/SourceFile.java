// tags: launcher
// timeout: 300
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;

/** A source file is compiled in memory and run. */
public class SourceFile {
    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("Script.java"), """
                public class Script {
                    public static void main(String[] args) {
                        System.out.println(String.join("+", args));
                        System.exit(args.length);
                    }
                }""");
        launch("Script.java", "a", "b");
        Files.writeString(Path.of("Wrong.java"), "class Wrong { int x = \"text\"; }");
        launch("Wrong.java");
    }
}
