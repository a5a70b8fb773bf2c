import java.io.BufferedReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** As {@link Script}, with more commands. Those that listen take a port of the loopback address. */
public class Listens {
    private static final Deque<Closeable> OPEN = new ArrayDeque<>();

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            String operand = step.substring(step.indexOf(':') + 1);
            switch (step.split(":")[0]) {
                case "socket" -> OPEN.add(socket(operand));
                case "channel" -> OPEN.add(ServerSocketChannel.open().bind(local(operand)));
                case "ipv4" -> OPEN.add(ServerSocketChannel.open(StandardProtocolFamily.INET).bind(local(operand)));
                case "async" -> OPEN.add(AsynchronousServerSocketChannel.open().bind(local(operand)));
                case "udp" -> OPEN.add(new DatagramSocket(local(operand)));
                case "unix" -> OPEN.add(ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                        .bind(UnixDomainSocketAddress.of(operand)));
                case "http" -> OPEN.add(serve(socket(operand)));
                case "close" -> OPEN.remove().close();
                case "part" -> System.out.append(operand).flush();
                default -> Script.main(new String[] {step});
            }
        }
    }

    private static InetSocketAddress local(String port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    }

    private static ServerSocket socket(String port) throws IOException {
        ServerSocket socket = new ServerSocket();
        socket.bind(local(port));
        return socket;
    }

    /** Prints each request's first line, and answers with the file "answer", or else with a 503. */
    private static ServerSocket serve(ServerSocket listener) {
        new Thread(() -> {
            while (!listener.isClosed()) {
                try (Socket client = listener.accept()) {
                    BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream()));
                    System.out.println(in.readLine());
                    in.lines().anyMatch(String::isEmpty);
                    client.getOutputStream().write(new File("answer").exists()
                            ? Files.readAllBytes(Path.of("answer"))
                            : "HTTP/1.1 503 Not yet\r\n\r\n".getBytes());
                } catch (IOException | RuntimeException e) {
                    continue;
                }
            }
        }).start();
        return listener;
    }
}
