// modes: every
import static support.Show.*;

import com.sun.net.httpserver.HttpServer;
import java.net.*;
import java.net.http.*;
import support.Data;

/** The JDK's HTTP server, with both of its clients. */
public class Http {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/echo", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        URI base = URI.create("http://127.0.0.1:" + server.getAddress().getPort());

        HttpURLConnection connection = (HttpURLConnection) base.resolve("/echo").toURL().openConnection(Proxy.NO_PROXY);
        connection.setDoOutput(true);
        connection.getOutputStream().write(Data.noise(200_000));
        print("connection", connection.getResponseCode(), Data.digest(connection.getInputStream().readAllBytes()));

        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        for (String path : new String[] {"/echo", "/missing"}) {
            HttpRequest request = HttpRequest.newBuilder(base.resolve(path))
                    .POST(HttpRequest.BodyPublishers.ofByteArray(Data.noise(path.equals("/echo") ? 100_000 : 0))).build();
            HttpResponse<byte[]> response = client.send(request, HttpResponse.BodyHandlers.ofByteArray());
            print("client", response.statusCode(), Data.digest(response.body()));
        }
        server.stop(0);
    }
}
