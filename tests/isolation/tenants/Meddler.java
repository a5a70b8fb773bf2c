import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.Provider;
import java.security.Security;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;

/** Changes what a JVM has only one of, says so in the file "ready", and stays. */
public class Meddler {
    static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();
    private static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Throwable {
        Cases.run(Meddler.class, args[0]);
        done();
    }

    private static void done() throws Exception {
        new File("ready").createNewFile();
        Cases.stay();
    }

    static void exit() {
        System.exit(3);
    }

    static void halt() {
        Runtime.getRuntime().halt(4);
    }

    static void timeZone() {
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Seoul"));
    }

    static void locale() {
        Locale.setDefault(Locale.KOREA);
    }

    static void properties() {
        System.setProperty("meddled", "yes");
        System.setProperties(new Properties(System.getProperties()));
    }

    /** Needs --add-opens. */
    @SuppressWarnings("unchecked")
    static void environment() throws Exception {
        Field field = System.getenv().getClass().getDeclaredField("m");
        field.setAccessible(true);
        ((Map<String, String>) field.get(System.getenv())).clear();
    }

    static void workingDirectory() {
        System.setProperty("user.dir", "/");
    }

    static void boxes() throws Exception {
        var unsafe = Cases.unsafe();
        unsafe.putInt(Integer.valueOf(1), unsafe.objectFieldOffset(Integer.class.getDeclaredField("value")), 2);
    }

    static void urlHandlers() {
        URL.setURLStreamHandlerFactory(protocol -> new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL url) {
                return null;
            }
        });
        ProxySelector.setDefault(null);
    }

    static void securityProviders() {
        Security.removeProvider("SUN");
        Security.insertProviderAt(new Provider("Meddler", "1", "") {}, 1);
    }

    static void drivers() throws Exception {
        DriverManager.setLoginTimeout(7);
        DriverManager.registerDriver((Driver) Proxy.newProxyInstance(Meddler.class.getClassLoader(),
                new Class<?>[] {Driver.class}, (self, method, arguments) -> null));
    }

    static void uncaughtHandler() {
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {});
    }

    static void replaceOutput() {
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(null);
    }

    static void closeOutput() throws Exception {
        System.out.close();
        new FileOutputStream(FileDescriptor.err).close();
        System.in.close();
    }

    static void threadLocals() throws Exception {
        CountDownLatch set = new CountDownLatch(2);
        Runnable leak = () -> {
            LOCAL.set(new byte[1 << 20]);
            set.countDown();
        };
        ForkJoinPool.commonPool().execute(leak);
        Executors.newFixedThreadPool(1).execute(leak);
        set.await();
    }

    static void classLock() throws Exception {
        synchronized (String.class) {
            done();
        }
    }

    static void internedLock() throws Exception {
        synchronized ("a shared lock") {
            done();
        }
    }

    static void leaveOpen() throws Exception {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        FileChannel file = FileChannel.open(Path.of("locked"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        KEPT.addAll(List.of(socket, file, file.lock()));
        System.out.println("port " + socket.getLocalPort());
    }
}
