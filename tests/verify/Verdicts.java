import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;

/** Runs on each VM: links every class of a {@link Plan}, and prints a line for each. */
public class Verdicts extends ClassLoader {
    private Verdicts(ClassLoader parent) {
        super(parent);
    }

    public static void main(String[] args) throws IOException {
        Map<String, ClassLoader> loaders = new HashMap<>();
        try (DataInputStream plan =
                new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])))) {
            while (plan.readBoolean()) {
                ClassLoader loader = loaders.computeIfAbsent(plan.readUTF(), Verdicts::loaderOf);
                String name = plan.readUTF();
                int length = plan.readInt();
                System.out.println(link(loader, name, length < 0 ? null : plan.readNBytes(length)));
            }
        }
    }

    /** An empty class path stands for the JDK. */
    static ClassLoader loaderOf(String classPath) {
        if (classPath.isEmpty()) {
            return getSystemClassLoader();
        }
        try {
            String[] entries = classPath.split(":");
            URL[] urls = new URL[entries.length];
            for (int i = 0; i < urls.length; i++) {
                urls[i] = new File(entries[i]).toURI().toURL();
            }
            return new URLClassLoader(urls, getPlatformClassLoader());
        } catch (IOException e) {
            throw new IllegalArgumentException(classPath, e);
        }
    }

    /** Links the bytes in a child of the loader, or without bytes the loader's own class. */
    static String link(ClassLoader loader, String name, byte[] bytes) {
        try {
            Class<?> type = bytes == null ? Class.forName(name, false, loader)
                    : new Verdicts(loader).defineClass(null, bytes, 0, bytes.length);
            type.getFields(); // Links it, and runs none of its code.
            return "ok";
        } catch (LinkageError | ClassNotFoundException | SecurityException refusal) {
            StringBuilder line = new StringBuilder();
            for (char c : refusal.toString().toCharArray()) {
                if (c == '\n') {
                    break;
                }
                line.append(c >= ' ' && c <= '~' ? c : '?');
            }
            return line.toString();
        }
    }
}
