package driver;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;

/** Blocking requests on kept-alive connections, which add far less time than HttpClient's. */
public final class Http {
    private Http() {}

    /** Returns the body of a successful answer. The token and the JSON body may be null. */
    public static String send(String method, String url, String token, String body) throws IOException {
        return send(method, url, token, "application/json", body == null ? null : body.getBytes(StandardCharsets.UTF_8));
    }

    public static String send(String method, String url, String token, String type, byte[] body) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod(method);
        if (token != null) {
            connection.setRequestProperty("Authorization", "Bearer " + token);
        }
        if (body != null) {
            connection.setRequestProperty("Content-Type", type);
            connection.setDoOutput(true);
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
        }

        int status = connection.getResponseCode();
        try (InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            String text = in == null ? "" : new String(in.readAllBytes(), StandardCharsets.UTF_8);
            if (status >= 400) {
                throw new IOException(method + " " + url + ": " + status + " " + text);
            }
            return text;
        }
    }

    /** Asks the Counter on this port, and returns its count. */
    public static int count(int port) throws IOException {
        return Integer.parseInt(send("GET", "http://127.0.0.1:" + port + "/", null, null).strip());
    }
}
