// modes: every
import static support.Show.*;

/** The bootstrap, platform and application loaders: delegation, visibility and uniqueness. */
public class BuiltIn {
    static String name(ClassLoader loader) {
        return loader == null ? "bootstrap" : loader.getName();
    }

    public static void main(String[] args) {
        ClassLoader app = ClassLoader.getSystemClassLoader(), platform = app.getParent();
        print("chain", app.getClass(), platform.getClass(), platform.getParent(),
                platform == ClassLoader.getPlatformClassLoader(), app.isRegisteredAsParallelCapable());

        String[] names = {"java.lang.String", "java.util.logging.Logger", "java.sql.Driver",
            "com.sun.net.httpserver.HttpServer", "com.sun.source.tree.Tree", "BuiltIn", "[I",
            "[[Ljava.sql.Date;", "[LBuiltIn;", "java.lang.Missing", "java/lang/String", "int", "",
            "[", "[V", "[LMissing;", "[Ljava.lang.String", "Ljava.lang.String;", "builtin", "a..b",
            "[".repeat(256) + "I"};
        for (String name : names) {
            for (ClassLoader loader : new ClassLoader[] {null, platform, app}) {
                show(name.substring(Math.max(0, name.length() - 40)) + " from " + name(loader), () -> {
                    Class<?> found = Class.forName(name, false, loader);
                    return name(found.getClassLoader()) + " " + found.getModule().getName() + " "
                            + (found == Class.forName(name));
                });
            }
        }
        show("loadClass knows no arrays", () -> app.loadClass("[I"));
        print("primitive", int.class.getClassLoader(), int.class.getModule());

        for (Class<?> type : new Class<?>[] {Object.class, java.sql.Date.class, BuiltIn.class}) {
            print("origin", type.getProtectionDomain().getCodeSource(), type.getPackage(),
                    type.getResource(type.getSimpleName() + ".class"), type.getSigners());
        }
        show("bytes of a class in the image", () -> Object.class.getResourceAsStream("Object.class").readNBytes(8));
    }
}
