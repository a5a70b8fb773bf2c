import static java.net.StandardSocketOptions.SO_LINGER;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchService;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * Sets up the things that its arguments name, most with a thread that waits in them. Asked for one by name, it uses it,
 * and answers with what has come of that.
 */
public class Wired {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(Desk.LOOPBACK, 0);

    public static void main(String[] args) throws Exception {
        Map<String, Callable<Object>> things = new LinkedHashMap<>();
        for (String name : args) {
            things.put(name, make(name));
        }
        Desk.serve(name -> things.get(name).call());
    }

    private static Callable<Object> make(String name) throws Exception {
        return switch (name) {
            case "accept" -> accept(0);
            case "fixed" -> accept(8081);
            case "select" -> select();
            case "wakeup" -> wakeup();
            case "asynchronous" -> asynchronous();
            case "datagram" -> datagram();
            case "unix" -> unix();
            case "pipe" -> pipe();
            case "loop" -> loop(ServerSocketChannel.open().bind(ANY_PORT), false);
            case "half-loop" -> loop(ServerSocketChannel.open().bind(ANY_PORT), true);
            case "unix-loop" -> loop(listenOn(Path.of("loop.sock")), false);
            case "unix-half-loop" -> loop(listenOn(Path.of("half.sock")), true);
            case "unused" -> unused();
            case "options" -> options();
            case "flood" -> flood();
            case "watch" -> watch();
            case "threads" -> threads();
            case "rested" -> rested(System.nanoTime());
            case "lookalikes" -> lookalikes();
            case "early-unix" -> listenOn(Path.of("early.sock")).accept()::isOpen;
            default -> name.startsWith("early-udp") ? awaitDatagram(Integer.parseInt(name.substring(9)))
                    : name.startsWith("udp")
                    ? new DatagramSocket(Integer.parseInt(name.substring(3)), Desk.LOOPBACK)::getLocalPort
                    : outside(Integer.parseInt(name));
        };
    }

    private static <T> FutureTask<T> aside(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    private static void say(WritableByteChannel channel, String text) throws IOException {
        channel.write(ByteBuffer.wrap(text.getBytes()));
    }

    private static String hear(ReadableByteChannel channel) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(64);
        return channel.read(buffer) < 0 ? "end" : new String(buffer.array(), 0, buffer.position());
    }

    private static Callable<Object> calling(SocketAddress address, Future<String> heard) {
        return () -> {
            try (SocketChannel client = SocketChannel.open(address)) {
                say(client, "ok");
                return heard.get();
            }
        };
    }

    private static Callable<Object> accept(int port) throws IOException {
        ServerSocket listener = new ServerSocket(port, 5, Desk.LOOPBACK);
        return calling(
                listener.getLocalSocketAddress(),
                aside(() -> new String(listener.accept().getInputStream().readNBytes(2))));
    }

    private static Callable<Object> select() throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
        Selector selector = Selector.open();
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        return calling(
                listener.getLocalAddress(), aside(() -> selector.select() == 1 ? hear(listener.accept()) : "woken"));
    }

    /** One selector is woken before the capture, and one after. */
    private static Callable<Object> wakeup() throws IOException {
        Selector early = Selector.open().wakeup();
        Selector late = Selector.open();
        Future<Integer> selected = aside(late::select);
        return () -> early.select() + late.wakeup().keys().size() + selected.get() == 0 ? "ok" : "selected";
    }

    private static Callable<Object> asynchronous() throws IOException {
        AsynchronousServerSocketChannel listener =
                AsynchronousServerSocketChannel.open().bind(ANY_PORT);
        Future<AsynchronousSocketChannel> accepted = listener.accept();
        return calling(listener.getLocalAddress(), aside(() -> {
            ByteBuffer buffer = ByteBuffer.allocate(2);
            accepted.get().read(buffer).get();
            return new String(buffer.array());
        }));
    }

    private static Callable<Object> datagram() throws IOException {
        DatagramSocket socket = new DatagramSocket(ANY_PORT);
        DatagramSocket sender = new DatagramSocket(ANY_PORT);
        sender.connect(socket.getLocalSocketAddress());
        Future<String> heard = aside(() -> {
            DatagramPacket packet = new DatagramPacket(new byte[2], 2);
            socket.receive(packet);
            return new String(packet.getData());
        });
        return () -> {
            sender.send(new DatagramPacket("ok".getBytes(), 2));
            return heard.get();
        };
    }

    private static ServerSocketChannel listenOn(Path path) throws IOException {
        Files.deleteIfExists(path);
        return ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path));
    }

    private static Callable<Object> unix() throws IOException {
        Path path = Path.of("wired.sock");
        ServerSocketChannel listener = listenOn(path);
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        Callable<Object> call = calling(listener.getLocalAddress(), aside(() -> hear(listener.accept())));
        return () -> Files.getPosixFilePermissions(path).size() == 2 ? call.call() : "open to all";
    }

    private static Callable<Object> pipe() throws IOException {
        Pipe filled = Pipe.open();
        Pipe awaited = Pipe.open();
        say(filled.sink(), "o");
        Future<String> heard = aside(() -> hear(awaited.source()));
        return () -> {
            say(awaited.sink(), "k");
            return hear(filled.source()) + heard.get();
        };
    }

    private static Callable<Object> loop(ServerSocketChannel listener, boolean isHalf) throws IOException {
        SocketChannel near = SocketChannel.open(listener.getLocalAddress());
        SocketChannel far = listener.accept();
        listener.close();
        say(near, "o");
        if (isHalf) {
            near.shutdownOutput();
        }
        Future<String> heard = aside(() -> hear(near));
        return () -> {
            say(far, "k");
            return hear(far) + heard.get() + (isHalf && !hear(far).equals("end") ? " and more" : "");
        };
    }

    private static Callable<Object> unused() throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open();
        SocketChannel client = SocketChannel.open();
        return () -> {
            client.connect(listener.bind(ANY_PORT).getLocalAddress());
            say(client, "ok");
            return hear(listener.accept());
        };
    }

    private static Callable<Object> awaitDatagram(int port) throws IOException {
        DatagramSocket socket = new DatagramSocket(port, Desk.LOOPBACK);
        System.out.println("bound");
        socket.receive(new DatagramPacket(new byte[1], 1));
        return socket::getLocalPort;
    }

    /** Numbers of 48 bits, of which one happens to lie in a buffer. */
    private static Callable<Object> lookalikes() throws ReflectiveOperationException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        Field address = Buffer.class.getDeclaredField("address");
        address.setAccessible(true);
        long[] numbers = {address.getLong(buffer), 0xabcd_ef01_2345L};
        String shown = Long.toString(numbers[0]);
        return () -> buffer.get(0) == 0 && shown.equals(Long.toString(numbers[0])) ? "ok" : "changed";
    }

    private static Callable<Object> options() throws IOException {
        SocketChannel channel = SocketChannel.open().setOption(SO_LINGER, 5).setOption(TCP_KEEPIDLE, 33);
        return () -> channel.getOption(SO_LINGER) == 5 && channel.getOption(TCP_KEEPIDLE) == 33 ? "ok" : "lost";
    }

    /** Writes more than a pipe holds, in one call. */
    private static Callable<Object> flood() throws Exception {
        int size = 200_000;
        Pipe pipe = Pipe.open();
        Future<Long> written = aside(() -> {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                return sink.write(new ByteBuffer[] {ByteBuffer.allocate(size), ByteBuffer.allocate(size)});
            }
        });
        pipe.source().read(ByteBuffer.allocate(1));
        return () -> Channels.newInputStream(pipe.source()).readAllBytes().length == 2 * size - 1
                        && written.get() == 2 * size
                ? "ok"
                : "cut short";
    }

    /** The first watch is cancelled, so that the numbers have a gap. */
    private static Callable<Object> watch() throws IOException {
        WatchService service = FileSystems.getDefault().newWatchService();
        Path folder = Files.createTempDirectory("watched");
        Files.createTempDirectory("other").register(service, ENTRY_CREATE).cancel();
        folder.register(service, ENTRY_CREATE);
        Future<Object> name = aside(() -> service.take().pollEvents().get(0).context());
        return () -> {
            Files.createFile(folder.resolve("ok"));
            return name.get();
        };
    }

    private static Callable<Object> threads() {
        Object monitor = new Object();
        boolean[] isDue = {false};
        CountDownLatch latch = new CountDownLatch(1);
        FutureTask<Boolean> sleeper = new FutureTask<>(() -> {
            try {
                Thread.sleep(Long.MAX_VALUE);
                return false;
            } catch (InterruptedException expected) {
                return true;
            }
        });
        Thread sleeping = new Thread(sleeper);
        sleeping.start();
        Future<Boolean> waiter = aside(() -> {
            synchronized (monitor) {
                monitor.wait();
                return isDue[0];
            }
        });
        Future<Boolean> parker = aside(() -> latch.await(1, TimeUnit.DAYS));
        return () -> {
            boolean wereWaiting = !sleeper.isDone() && !waiter.isDone() && !parker.isDone();
            sleeping.interrupt();
            latch.countDown();
            synchronized (monitor) {
                isDue[0] = true;
                monitor.notifyAll();
            }
            return wereWaiting && sleeper.get() && waiter.get() && parker.get() ? "ok" : "disturbed";
        };
    }

    private static Callable<Object> rested(long since) {
        return () -> System.nanoTime() - since >= TimeUnit.SECONDS.toNanos(1);
    }

    /** Three connections to a listener of the test's: one that is read, one that is selected, and an idle one. */
    private static Callable<Object> outside(int port) throws IOException {
        InetSocketAddress address = new InetSocketAddress(Desk.LOOPBACK, port);
        Socket read = new Socket(Desk.LOOPBACK, port);
        SocketChannel selected = SocketChannel.open(address);
        SocketChannel idle = SocketChannel.open(address);
        Selector selector = Selector.open();
        selected.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        Future<Integer> first = aside(() -> read.getInputStream().read());
        Future<String> second = aside(() -> selector.select() == 1 ? hear(selected) : "woken");
        return () -> {
            try {
                say(idle, "anyone?");
                return "open";
            } catch (IOException expected) {
                return first.get() + " " + second.get() + " " + SocketChannel.open(address).isConnected();
            }
        };
    }
}
