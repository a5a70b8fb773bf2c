// tags: launcher sanitize
import static support.Assembler.assemble;
import static support.Assembler.assembleOne;
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** -jar, the manifest's attributes, and jars that are broken. */
public class Jars {
    public static void main(String[] args) throws Exception {
        Map<String, byte[]> main = assemble(printing("Main",
                "ldc \"java.class.path\", invokestatic java/lang/System.getProperty(String)String"));
        jar("good.jar", "Main-Class: Main", main);
        launch("-jar", "good.jar");
        launch("-cp", "ignored", "-jar", "good.jar", "-jar", "not an option");
        jar("a folder/한글 #1.jar", "Main-Class: Main", main);
        launch("-jar", "a folder/한글 #1.jar");

        jar("lib/library.jar", "", main);
        jar("thin.jar", "Main-Class: Main\nClass-Path: absent.jar lib/library.jar", Map.of());
        launch("-jar", "thin.jar");
        jar("exports.jar", "Main-Class: Main\nAdd-Exports: java.base/sun.nio.ch\nAdd-Opens: java.base/sun.nio.cs",
                assemble(printing("Main", "ldc sun/nio/cs/UTF_8.class, pop, ldc sun/nio/ch/Net.class")));
        launch("-jar", "exports.jar");
        jar("versions.jar", "Main-Class: Main\nMulti-Release: true", Map.of(
                "Main", assembleOne(printing("Main", "ldc \"base\"")),
                "META-INF/versions/11/Main.class", assembleOne(printing("Main", "ldc \"eleven\"")),
                "META-INF/versions/21/Main.class", assembleOne(printing("Main", "ldc \"future\""))));
        launch("-jar", "versions.jar");

        byte[] good = Files.readAllBytes(Path.of("good.jar"));
        Files.writeString(Path.of("script.jar"), "#!/bin/sh\nexec java -jar \"$0\"\n");
        Files.write(Path.of("script.jar"), good, java.nio.file.StandardOpenOption.APPEND);
        launch("-jar", "script.jar");

        launch("-jar", "lib/library.jar");
        jar("wrong.jar", "Main-Class: Missing", main);
        launch("-jar", "wrong.jar");
        refused("absent.jar", "-jar", "absent.jar");
        refused("lib", "-jar", "lib");
        for (int length : new int[] {0, good.length / 2, good.length - 1}) {
            Files.write(Path.of("cut.jar"), Arrays.copyOf(good, length));
            refused("cut.jar", "-jar", "cut.jar");
        }
        launch("-cp", "cut.jar", "Main");
        launch("-cp", "cut.jar:good.jar", "Main");

        int deflated = new String(good, "ISO-8859-1").indexOf("Main.class") + "Main.class".length();
        Arrays.fill(good, deflated, deflated + 20, (byte) -1);
        Files.write(Path.of("damaged.jar"), good);
        launch("-jar", "damaged.jar");
    }
}
