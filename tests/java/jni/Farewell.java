import java.nio.file.Files;
import java.nio.file.Path;
import support.Await;

/** A program ends while daemons use its library, which has exit handlers; see native/farewell.c. */
public class Farewell {
    static native void prepare();
    static native void use();
    static native void serve(Runnable runnable);
    static native int waiting();
    static native void awaitTermination();

    static void startDaemon(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
    }

    static void load() throws Exception {
        Path classes = Path.of(Farewell.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        System.load(classes.resolveSibling("libjni_farewell.so").toString());
        Files.createDirectories(Path.of("out"));
        prepare();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    }

    public static void main(String[] args) throws Exception {
        load();
        startDaemon(() -> serve(null));
        startDaemon(() -> serve(Thread::yield));
        startDaemon(() -> {
            while (true) {
                use();
            }
        });
        Await.until(() -> waiting() == 2);
    }
}
