import java.io.IOException;
import java.io.InputStream;

/**
 * Defines a class in two custom loaders. A slow one is asked from an initialiser by the VM, and
 * directly. The other is dropped. With an argument, it then sleeps.
 */
public class Loaders {
    static final long DELAY_MS = 300;

    public static class Plugin {}

    public static class Extra {}

    static class Custom extends ClassLoader {
        private final long delay;

        Custom(String name, ClassLoader parent, long delay) {
            super(name, parent);
            this.delay = delay;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = Loaders.class.getResourceAsStream(name.concat(".class"))) {
                Thread.sleep(delay);
                getSystemClassLoader().loadClass(name.endsWith("Extra") ? "Hello" : "Loaders$Helper"); // A load in a load.
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException | InterruptedException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static class Helper {}

    static class Caller {
        static final ClassLoader SLOW = new Custom("slow", ClassLoader.getPlatformClassLoader(), DELAY_MS);

        static {
            try {
                Class.forName("Loaders$Plugin", true, SLOW);
                SLOW.loadClass("Loaders$Extra");
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static void loadAndDrop() throws ClassNotFoundException {
        new Custom("=dropped, \"한글\"", null, 0).loadClass("Loaders$Plugin");
    }

    public static void main(String[] args) throws Exception {
        new Caller();
        loadAndDrop();
        System.out.println("loaded");
        Thread.sleep(args.length > 0 ? Long.MAX_VALUE : 0);
    }
}
