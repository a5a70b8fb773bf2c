import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;

/**
 * Answers on port 8080 with its argument and the request's path. As Tomcat does, it also has a port
 * on loopback that is not for requests.
 */
public class Service {
    private static ServerSocket control;

    public static void main(String[] args) throws IOException {
        String greeting = args[0];
        HttpServer server = HttpServer.create(new InetSocketAddress(8080), 0);
        control = new ServerSocket(8005, 1, InetAddress.getLoopbackAddress());
        server.createContext("/", exchange -> answer(exchange, greeting + " " + exchange.getRequestURI()));
        server.createContext("/stats", exchange -> answer(exchange, "greeting{text=\"" + greeting + "\"} 1"));
        server.start();
        System.out.println("started beside " + control.getLocalPort());
    }

    private static void answer(HttpExchange exchange, String line) throws IOException {
        byte[] body = (line + "\n").getBytes(StandardCharsets.UTF_8);
        try (exchange) {
            exchange.getResponseHeaders().add("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
