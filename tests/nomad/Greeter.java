import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;

/**
 * Listens on all addresses, at the port that is its argument or else 8080. It answers with $GREETING,
 * the version in its jar's manifest and its VM's name, and /jar with that jar. A version "broken" exits.
 */
public class Greeter {
    public static void main(String[] args) throws IOException {
        Path jar = Path.of(System.getProperty("java.class.path"));
        String version;
        try (JarFile file = new JarFile(jar.toFile())) {
            version = file.getManifest().getMainAttributes().getValue("Implementation-Version");
        }
        if (version.equals("broken")) {
            throw new IllegalStateException("this release is broken");
        }
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 8080;
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        String name = System.getenv("GREETING") + " " + version;
        byte[] greeting = (name + " " + System.getProperty("java.vm.name")).getBytes(StandardCharsets.UTF_8);
        server.createContext("/", exchange -> answer(exchange, greeting));
        server.createContext("/jar", exchange -> answer(exchange, Files.readAllBytes(jar)));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(name + " stops")));
        server.start();
        System.out.println(name + " starts");
    }

    private static void answer(HttpExchange exchange, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
