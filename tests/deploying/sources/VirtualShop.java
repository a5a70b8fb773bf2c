import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A web server in which virtual threads accept and serve, so that its sockets are in the JDK's pollers. */
public class VirtualShop {
    /** With this it is large enough to run out of memory. */
    static final byte[] STOCK = new byte[40 << 20];

    static void serve(Socket socket) {
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            boolean isLast = false;
            for (String request; !isLast && (request = in.readLine()) != null;) {
                for (String header; (header = in.readLine()) != null && !header.isEmpty();) {
                    isLast |= header.equalsIgnoreCase("Connection: close");
                }
                Thread.sleep(request.contains("/slow") ? 1500 : 0);
                socket.getOutputStream().write("HTTP/1.1 %s\r\n%sContent-Length: 2\r\n\r\nhi".formatted(
                        request.contains("/missing") ? "404 Not Found" : "200 OK", isLast ? "Connection: close\r\n" : "").getBytes());
            }
        } catch (IOException | InterruptedException gone) {
            // The client has left.
        }
    }

    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(8080, 128, InetAddress.getLoopbackAddress());
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket socket = server.accept();
                    Thread.startVirtualThread(() -> serve(socket));
                }
            } catch (IOException e) {
                e.printStackTrace();
            }
        }).join();
    }
}
