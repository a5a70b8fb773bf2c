// tags: launcher
// args: $MODULES
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;
import support.Assembler;

/** Starting a program from the module path. */
public class ModulePath {
    public static void main(String[] args) throws Exception {
        String modules = args[0], main = "greeter.app/greeter.app.Main";
        launch("--module-path", modules, "-m", main, "from", "-m");
        launch("-p", modules, "--add-exports", "greeter.api/greeter.internal=greeter.app", "--module", main);
        launch("--module-path=" + modules, "--add-modules", "java.sql", "--module=" + main);
        launch("-p", modules, "--limit-modules", "greeter.app", "-m", main);

        Files.createDirectory(Path.of("jars"));
        java.util.spi.ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.out, "--create",
                "--file", "jars/app.jar", "--main-class", "greeter.app.Main", "--module-version", "1.2",
                "-C", modules + "/greeter.app", ".");
        launch("-p", "jars:" + modules, "-m", "greeter.app", "main class from the descriptor");

        jar("automatic-1.0.jar", "Main-Class: auto.Main", Assembler.assemble(printing("auto/Main",
                "ldc auto/Main.class, invokevirtual java/lang/Class.getModule()Ljava/lang/Module;")));
        launch("-p", "automatic-1.0.jar", "-m", "automatic");

        classes("classes", printing("User", "ldc greeter/api/Greeter.class"));
        launch("-p", modules, "--add-modules", "greeter.api", "-cp", "classes", "User");
        launch("-p", modules, "--add-modules", "ALL-MODULE-PATH", "-cp", "classes", "User");
        launch("-p", modules, "-cp", "classes", "User");

        launch("-p", modules, "-m", "greeter.app/greeter.app.Missing");
        launch("-p", modules, "-m", "greeter.api");
        refused("nowhere", "-p", modules, "-m", "nowhere/a.Main");
        refused("greeter.api", "-p", "jars", "-m", main);
    }
}
