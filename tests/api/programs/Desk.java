import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;

/** Lets a test put questions to a program: each is the path of a GET on port 8080. */
final class Desk {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    interface Clerk {
        Object answer(String question) throws Exception;
    }

    private Desk() {}

    static void serve(Clerk clerk) throws IOException {
        try (ServerSocket listener = new ServerSocket(8080, 50, LOOPBACK)) {
            while (true) {
                try (Socket client = listener.accept()) {
                    BufferedReader in =
                            new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.UTF_8));
                    String first = in.readLine();
                    for (String line = first; line != null && !line.isEmpty(); ) {
                        line = in.readLine();
                    }
                    if (first != null) {
                        String body = attempt(clerk, first.split(" ")[1].substring(1));
                        client.getOutputStream()
                                .write(("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                                        .getBytes(StandardCharsets.ISO_8859_1));
                    }
                } catch (SocketException closed) {
                    // The question was being answered when the snapshot was taken.
                }
            }
        }
    }

    private static String attempt(Clerk clerk, String question) {
        try {
            return String.valueOf(clerk.answer(question));
        } catch (Exception failure) {
            failure.printStackTrace();
            return failure.toString();
        }
    }
}
