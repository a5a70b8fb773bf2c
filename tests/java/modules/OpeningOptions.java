// options: --add-opens java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.nio.ch=ALL-UNNAMED
// options: --add-reads java.logging=java.sql --add-opens=java.base/java.util=java.sql,java.logging
import static support.Show.*;

import support.World;

/** --add-opens, --add-exports and --add-reads reach both reflection and linking, and no further. */
public class OpeningOptions {
    public static void main(String[] args) {
        attempt("opened", () -> String.class.getDeclaredField("value").setAccessible(true));
        attempt("opened to others", () -> java.util.ArrayList.class.getDeclaredField("size").setAccessible(true));
        attempt("exported is not opened", () -> sun.nio.ch.Net.class.getDeclaredConstructor().setAccessible(true));
        new World("").link("exported, to any loader", "ldc sun/nio/ch/Net.class, areturn");
        new World("").link("still closed", "ldc sun/nio/cs/UTF_8.class, areturn");

        Module logging = java.util.logging.Level.class.getModule(), sql = java.sql.Date.class.getModule();
        print("named modules", logging.canRead(sql), Object.class.getModule().isOpen("java.util", logging));
    }
}
