import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.Security;
import java.sql.DriverManager;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;

/**
 * The well-behaved neighbour. It answers /state with all that a JVM has only one of, which must
 * never change, and anything else with "ok". Prints "listening on PORT" when it is ready.
 */
public class Witness {
    private static final ByteBuffer NATIVE = ByteBuffer.allocateDirect(1024).putLong(0, 42);

    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        URL.setURLStreamHandlerFactory(protocol -> null);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        serve(server, "/", () -> "ok");
        serve(server, "/state", Witness::state);
        state(); // The first call sets some properties.
        server.start();
        System.out.println("listening on " + server.getAddress().getPort());
    }

    private static void serve(HttpServer server, String path, Callable<String> page) {
        server.createContext(path, exchange -> {
            try (exchange) {
                byte[] body = page.call().getBytes(StandardCharsets.UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            } catch (Exception e) {
                e.printStackTrace();
            }
        });
    }

    private static String state() throws Exception {
        synchronized (String.class) {
            synchronized ("a shared lock") {
                System.out.println("asked");
            }
        }
        return List.of(TimeZone.getDefault().getID(), Locale.getDefault(), new TreeMap<>(System.getProperties()),
                System.getenv(), Path.of("").toAbsolutePath(), new File(".").getCanonicalPath(),
                new URL("http://localhost/").openConnection(java.net.Proxy.NO_PROXY).getClass(),
                Arrays.asList(Security.getProviders()), DriverManager.drivers().toList(),
                DriverManager.getLoginTimeout(), ProxySelector.getDefault() != null,
                Thread.getDefaultUncaughtExceptionHandler() != null, System.out.checkError(),
                System.err.checkError(), Integer.valueOf(1), NATIVE.getLong(0),
                ForkJoinPool.commonPool().submit(() -> String.valueOf(Meddler.LOCAL.get())).get()).toString();
    }
}
