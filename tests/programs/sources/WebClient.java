import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Exercises a web server in the same program, whose /echo answers with {@link #reply}. */
final class WebClient {
    static final String ADDRESS = "127.0.0.1";
    static final String KEY_FILE = new File("key.p12").getAbsolutePath();
    static final String PASSWORD = "password";

    private WebClient() {}

    static byte[] reply(String method, boolean secure, byte[] body) throws java.io.IOException {
        return (method + (secure ? " secure " : " plain ") + new String(body, "UTF-8")).getBytes("UTF-8");
    }

    private static KeyStore store() throws Exception {
        return KeyStore.getInstance(new File(KEY_FILE), PASSWORD.toCharArray());
    }

    static KeyManagerFactory keys() throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store(), PASSWORD.toCharArray());
        return keys;
    }

    /** Holds the key, and trusts it. */
    static SSLContext tls() throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys().getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    static void exercise(int plainPort, int securePort) throws Exception {
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls()).build();
        for (String root : List.of("http://" + ADDRESS + ":" + plainPort, "https://" + ADDRESS + ":" + securePort)) {
            HttpResponse<String> small = post(client, root + "/echo", "산호섬").get();
            System.out.println(small.statusCode() + " " + small.body() + " "
                    + small.sslSession().map(session -> session.getProtocol()).orElse("without TLS"));
            System.out.println(post(client, root + "/absent", "").get().statusCode());

            List<CompletableFuture<HttpResponse<String>>> replies = IntStream.range(0, 4)
                    .mapToObj(i -> post(client, root + "/echo", ("part " + i).repeat(20_000)))
                    .toList();
            for (CompletableFuture<HttpResponse<String>> reply : replies) {
                System.out.println(reply.get().body().length() + " " + reply.get().body().hashCode());
            }
        }
    }

    private static CompletableFuture<HttpResponse<String>> post(HttpClient client, String url, String body) {
        return client.sendAsync(
                HttpRequest.newBuilder(URI.create(url)).POST(HttpRequest.BodyPublishers.ofString(body)).build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
