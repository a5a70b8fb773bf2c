import static support.Show.*;

import java.nio.file.Files;
import java.nio.file.Path;

/** A library that is linked against the JDK's own, and looks for the VM; see native/linked.c. */
public class Linked {
    static native String invocation();
    static native int createVm();
    static native boolean findsVm(String path);
    static native String helpers(String text);
    static native long millis();
    static native void fail();
    static native String fileName();
    static native boolean opensNeighbour();
    static native String versions();
    static native void becomeGlobal();
    static native boolean isInnerLoaded();

    public static void main(String[] args) throws Exception {
        Path classes = Path.of(Linked.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path library = classes.resolveSibling("libjni_linked.so").toRealPath();
        System.load(library.toString());
        print("invocation", invocation());

        Path home = Path.of(System.getProperty("java.home"));
        Path link = Files.createSymbolicLink(Path.of("jdk"), home);
        print("found", findsVm(null), findsVm("libjvm.so"), findsVm(home + "/lib/server/libjvm.so"),
                findsVm(link + "/lib/../lib/server/libjvm.so"), findsVm("none/libjvm.so"));
        Files.delete(link);

        long before = System.currentTimeMillis(), millis = millis();
        print("helpers", helpers("\u00e9\u20ac").chars().toArray(), before <= millis && millis <= System.currentTimeMillis());
        attempt("throwing", Linked::fail);
        print("its own", fileName().equals(library.toString()), opensNeighbour(), versions());

        thrownBy("not yet linked in", () -> System.loadLibrary("inner"));
        becomeGlobal();
        System.loadLibrary("inner");
        print("linked in", isInnerLoaded());
        print("a second VM", createVm()); // After this, HotSpot no longer finds the first.
    }
}
