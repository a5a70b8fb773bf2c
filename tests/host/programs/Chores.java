import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;

/** Does what services do with files, sockets, threads and processes, and prints one line. */
public class Chores {
    private static String useFiles(Path folder) throws Exception {
        try (WatchService watcher = FileSystems.getDefault().newWatchService()) {
            folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            Files.writeString(folder.resolve("first"), "files");
            watcher.take();
        }
        Path file = Files.move(Files.copy(folder.resolve("first"), folder.resolve("copy")), folder.resolve("last"));
        long born = Files.readAttributes(file, BasicFileAttributes.class).creationTime().toMillis();
        try (FileChannel channel = FileChannel.open(file)) {
            byte[] text = new byte[5];
            channel.map(FileChannel.MapMode.READ_ONLY, 0, text.length).get(text);
            return System.currentTimeMillis() - born < 3_600_000 ? new String(text) : "born at " + born;
        }
    }

    private static String useSockets(ServerSocketChannel server, String text) throws Exception {
        try (server; Selector selector = Selector.open(); var client = SocketChannel.open(server.getLocalAddress())) {
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            selector.select();
            client.write(ByteBuffer.wrap(text.getBytes()));
            ByteBuffer read = ByteBuffer.allocate(text.length());
            server.accept().read(read);
            return new String(read.array());
        }
    }

    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory(Path.of(""), "");
        var inet = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getByName("localhost"), 0));
        var unix = ServerSocketChannel.open(java.net.StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve("socket")));
        String child = new ProcessBuilder("/bin/echo", "child").start().inputReader().readLine();
        String line = String.join(" ", useFiles(folder), useSockets(inet, "tcp"), useSockets(unix, "unix"), child);
        new Thread(() -> System.out.println(line)).start();
    }
}
