import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Writes jars. Each argument is a path and then, after bars, what the jar holds: a line of its
 * manifest, a class, or the name of an empty entry.
 */
public class Jars {
    public static void main(String[] args) throws IOException {
        for (String jar : args) {
            write(jar.split("\\|"));
        }
    }

    private static void write(String[] parts) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        for (String part : parts) {
            if (part.contains(": ")) {
                manifest.getMainAttributes().putValue(part.split(": ")[0], part.split(": ")[1]);
            }
        }
        new File(parts[0]).getAbsoluteFile().getParentFile().mkdirs();
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(parts[0]), manifest)) {
            for (int i = 1; i < parts.length; i++) {
                if (parts[i].startsWith("Jars")) {
                    out.putNextEntry(new JarEntry(parts[i] + ".class"));
                    out.write(bytesOf(parts[i]));
                } else if (!parts[i].contains(": ")) {
                    out.putNextEntry(new JarEntry(parts[i]));
                }
            }
        }
    }

    private static byte[] bytesOf(String name) throws IOException {
        try (InputStream in = Jars.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        }
    }

    static final class A {}

    static final class B {}

    /** Loads the classes that its arguments name, and has every kind of class generated. */
    public static final class Use {
        public static void main(String[] args) throws Exception {
            for (String name : args) {
                Class.forName(name, false, Use.class.getClassLoader());
            }
            Runnable proxy = (Runnable) Proxy.newProxyInstance(Use.class.getClassLoader(),
                    new Class<?>[] {Runnable.class}, (self, method, arguments) -> "called " + method);
            for (int i = 0; i < 20; i++) {
                Runnable.class.getMethod("run").invoke(proxy);
            }
        }
    }

    /** Defines a class from each URL among its arguments, as Spring Boot's launcher would. */
    public static final class Launcher extends URLClassLoader {
        private Launcher() {
            super(new URL[0], null);
        }

        public static void main(String[] args) throws IOException {
            byte[] bytes = bytesOf("Jars$A");
            for (String url : args) {
                CodeSource source = new CodeSource(new URL("jar", "", url.substring("jar:".length())), (CodeSigner[]) null);
                new Launcher().defineClass("Jars$A", bytes, 0, bytes.length, new ProtectionDomain(source, null));
            }
        }
    }
}
