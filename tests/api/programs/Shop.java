import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.Channels;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;

/**
 * An HTTP service, whose arguments are steps: version:TEXT, a way to listen such as selector:PORT,
 * await:FILE, spin:FILE, out:TEXT, exit:CODE, read:FILE, write:FILE, dial:PORT or test:PORT. It answers with its version, which by
 * default is the resource release.txt. /await/FILE answers once there is such a file, /health fails
 * while there is a file `sick`, /port gives its port, and /exit ends it, as /second-fails does the second time.
 */
public class Shop {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();
    private static volatile String version;
    private static volatile int port;
    private static int asked;

    interface Task {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        if (version().equals("broken")) throw new IllegalStateException("a broken release");
        for (String step : args) take(step.split(":", 2)[0], step.split(":", 2)[1]);
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void take(String step, String value) throws Exception {
        switch (step) {
            case "version" -> version = value;
            case "await" -> await(value);
            case "spin" -> {
                System.out.println("spinning");
                while (!Files.exists(Path.of(value))) Thread.onSpinWait();
            }
            case "out" -> System.out.println(value);
            case "exit" -> {
                System.err.println("giving up");
                System.exit(Integer.parseInt(value));
            }
            case "write" -> Files.writeString(Path.of(value), "its own");
            case "read" -> System.out.println(read(value));
            case "test" -> new ServerSocket(Integer.parseInt(value), 1, HOST).close();
            case "dial" -> dial(Integer.parseInt(value));
            default -> listen(step, new InetSocketAddress(HOST, Integer.parseInt(value)));
        }
    }

    private static void await(String file) throws InterruptedException {
        while (!Files.exists(Path.of(file))) Thread.sleep(5);
    }

    private static String read(String file) {
        try {
            return "read " + Files.readString(Path.of(file));
        } catch (IOException e) {
            return e.toString();
        }
    }

    private static void dial(int own) {
        try (Socket socket = new Socket(HOST, own)) {
            socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes());
            String answer = new String(socket.getInputStream().readAllBytes());
            System.out.println("dialled " + answer.substring(answer.lastIndexOf('\n') + 1));
        } catch (IOException e) {
            System.out.println("dialled " + e.getMessage());
        }
    }

    private static String version() throws IOException {
        if (version != null) return version;
        var url = Shop.class.getResource("/release.txt");
        if (url == null) return "none";
        var connection = url.openConnection();
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes());
        }
    }

    private static void aside(Task task) {
        new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                e.printStackTrace();
            }
        }).start();
    }

    private static void listen(String way, InetSocketAddress address) throws IOException {
        port = address.getPort();
        switch (way) {
            case "socket", "timed" -> onSocket(address, way.equals("timed") ? 600_000 : 0);
            case "selector" -> onSelector(address);
            case "async" -> onAsynchronousChannel(address);
            case "http" -> onHttpServer(address);
            default -> throw new IllegalArgumentException(way);
        }
    }

    private static void onSocket(InetSocketAddress address, int timeout) throws IOException {
        ServerSocket listener = new ServerSocket();
        listener.bind(address);
        listener.setSoTimeout(timeout);
        System.out.println("listening on " + listener.getLocalSocketAddress());
        aside(() -> {
            while (true) {
                try {
                    Socket socket = listener.accept();
                    port = socket.getLocalPort();
                    aside(() -> talk(socket.getInputStream(), socket.getOutputStream()));
                } catch (SocketTimeoutException e) {
                    System.out.println("timed out");
                }
            }
        });
    }

    /** The channel is in the selector before it is bound, as Netty has it. */
    private static void onSelector(InetSocketAddress address) throws IOException {
        Selector selector = Selector.open();
        ServerSocketChannel listener = ServerSocketChannel.open();
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        selector.selectNow();
        listener.bind(address);
        aside(() -> {
            while (true) {
                selector.select();
                selector.selectedKeys().clear();
                SocketChannel channel = listener.accept();
                if (channel == null) continue;
                port = channel.socket().getLocalPort();
                aside(() -> talk(Channels.newInputStream(channel), Channels.newOutputStream(channel)));
            }
        });
    }

    private static void onAsynchronousChannel(InetSocketAddress address) throws IOException {
        var listener = AsynchronousServerSocketChannel.open().bind(address);
        aside(() -> {
            while (true) {
                AsynchronousSocketChannel channel = listener.accept().get();
                aside(() -> talk(Channels.newInputStream(channel), Channels.newOutputStream(channel)));
            }
        });
    }

    private static void onHttpServer(InetSocketAddress address) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(address, 0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> {
            try (exchange) {
                String path = exchange.getRequestURI().getPath();
                byte[] body = answer(path).getBytes();
                exchange.sendResponseHeaders(status(path), body.length);
                exchange.getResponseBody().write(body);
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        });
        server.start();
    }

    private static int status(String path) {
        return path.equals("/health") && Files.exists(Path.of("sick")) ? 503 : 200;
    }

    private static String answer(String path) throws IOException, InterruptedException {
        if (path.equals("/health")) System.out.println("checked");
        if (path.equals("/exit") || path.equals("/second-fails") && asked++ > 0) System.exit(3);
        if (path.startsWith("/await/")) {
            System.out.println("awaiting");
            await(path.substring("/await/".length()));
        }
        return path.equals("/port") ? String.valueOf(port) : version();
    }

    /** Sends half an answer, and the rest once the client has sent a byte. */
    private static void stream(String framing, InputStream in, OutputStream out) throws IOException {
        boolean isChunked = framing.equals("chunked");
        out.write(("HTTP/1.1 200 Fine\r\n" + (isChunked ? "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n" : "Content-Length: 2\r\n\r\na")).getBytes());
        if (in.read() >= 0) out.write((isChunked ? "1\r\nb\r\n0\r\n\r\n" : "b").getBytes());
    }

    private static void talk(InputStream in, OutputStream out) throws Exception {
        try (out) {
            BufferedReader lines = new BufferedReader(new InputStreamReader(in));
            for (String request; (request = lines.readLine()) != null; ) {
                boolean closes = request.endsWith("1.0");
                for (String header; (header = lines.readLine()) != null && !header.isEmpty(); )
                    closes |= header.equals("Connection: close");
                String path = request.split(" ")[1];
                if (path.startsWith("/stream/")) {
                    stream(path.substring("/stream/".length()), in, out);
                    continue;
                }
                String body = answer(path);
                out.write(("HTTP/1.1 " + status(path) + " Fine\r\nContent-length: " + body.length() + "\r\n\r\n" + body).getBytes());
                if (closes) return;
            }
        }
    }
}
