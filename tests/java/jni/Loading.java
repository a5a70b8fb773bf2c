// env: LD_LIBRARY_PATH=.
import static support.Show.*;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import support.Await;

/** How libraries are found, refused and unloaded; see native/plugin.c. */
public class Loading {
    public static class Plugin implements IntSupplier {
        static native int count();

        @Override
        public int getAsInt() {
            System.loadLibrary("jni_plugin");
            return count();
        }
    }

    static final URL CLASSES = Loading.class.getProtectionDomain().getCodeSource().getLocation();
    static IntSupplier plugin;

    static IntSupplier newPlugin() throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[] {CLASSES}, null);
        return (IntSupplier) loader.loadClass("Loading$Plugin").getConstructor().newInstance();
    }

    static void install(String name) throws Exception {
        Files.copy(Path.of(CLASSES.toURI()).resolveSibling(name), Path.of(name));
    }

    static void attemptLoad(String label) throws Exception {
        try {
            print(label, newPlugin().getAsInt());
        } catch (UnsatisfiedLinkError | IllegalStateException e) {
            print(label, e.toString().replace(System.getProperty("user.dir"), "DIR"));
        }
    }

    static boolean isMapped() {
        try {
            return Files.readString(Path.of("/proc/self/maps")).contains("libjni_plugin.so");
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static void useTwice() throws Exception {
        plugin = newPlugin();
        print("loaded", plugin.getAsInt(), plugin.getAsInt(), isMapped());
        attemptLoad("in a second loader");
    }

    public static void main(String[] args) throws Exception {
        print("path", System.getProperty("java.library.path").startsWith(".:/usr/java/packages/lib:"));
        install("libjni_plugin.so");
        attemptLoad("without what it needs");
        install("libjni_needed.so");
        attemptLoad("throwing");
        System.setProperty("plugin", "0x10009");
        attemptLoad("unknown version");
        System.setProperty("plugin", "0x10008");
        useTwice();
        plugin = null;
        print("gone", Await.collected(() -> !isMapped()));
        useTwice();
    }
}
