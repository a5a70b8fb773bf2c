// tags: launcher sanitize
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import support.Assembler;

/** Main classes that work in unusual ways, and ones that are missing, unsuitable or corrupt. */
public class MainClass {
    public static void main(String[] args) throws Exception {
        classes(".", printing("p/Good", "ldc \"ran\"") + """
                class Inherits extends p/Good
                public class NoMain
                public class NotStatic
                    public main([String)V { return }
                public class NotPublic
                    static main([String)V { return }
                public class NotVoid
                    public static main([String)I { iconst_0, ireturn }
                public class Orphan extends Gone
                public class FailsToInitialise extends p/Good
                    static <clinit>()V { iconst_1, iconst_0, idiv, pop, return }
                """ + printing("InInterface", "ldc \"ran\"").replace("class", "interface")
                + printing("한글", "ldc \"ran\"") + printing("Future version 65", "aconst_null")
                + printing("Preview version -65475", "ldc \"ran\"") + printing("Ancient version 45", "ldc \"ran\"")
                + printing("Unverifiable", "iconst_0"));
        for (String name : new String[] {"p.Good", "p/Good", "Inherits", "InInterface", "한글", "Ancient", "Missing",
                 "p.good", "Inherits.class", "NoMain", "NotStatic", "NotPublic", "NotVoid", "Orphan",
                 "FailsToInitialise", "Future", "Preview"}) {
            launch(name);
        }
        launch("--enable-preview", "Preview");
        launch("-cp", "p", "Good");
        refused("VerifyError", "Unverifiable");

        byte[] good = Assembler.assembleOne(printing("Corrupt", "aconst_null"));
        for (byte[] bytes : new byte[][] {new byte[0], Arrays.copyOf(good, good.length / 2),
                 Arrays.copyOf(good, good.length + 1), "not a class file".getBytes()}) {
            Files.write(Path.of("Corrupt.class"), bytes);
            launch("Corrupt");
        }
    }
}
