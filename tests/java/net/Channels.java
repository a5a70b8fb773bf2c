// modes: every
// tags: sanitize slice
import static java.net.StandardProtocolFamily.*;
import static support.Show.*;

import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.concurrent.*;
import support.Blocked;
import support.Data;

/** Socket, datagram and asynchronous channels. */
public class Channels {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    static ByteBuffer[] buffers(int first, int second) {
        return new ByteBuffer[] {ByteBuffer.allocate(first), ByteBuffer.allocateDirect(second)};
    }

    static void streams() throws Exception {
        ServerSocketChannel server = ServerSocketChannel.open(INET).bind(ANY_PORT);
        SocketChannel near = SocketChannel.open(server.getLocalAddress());
        SocketChannel far = server.accept();
        print("ends", near.getLocalAddress().equals(far.getRemoteAddress()), near.write(buffers(3, 4)), far.read(buffers(5, 5)));
        try (FileChannel file = FileChannel.open(Files.write(Path.of("file"), Data.noise(5000)))) {
            print("sent a file", file.transferTo(100, 5000, near), Data.digest(far.socket().getInputStream().readNBytes(4900)));
        }
        Blocked.until("input shut", () -> far.read(buffers(1, 1)), thread -> far.shutdownInput());
        Blocked.until("read interrupted", () -> near.read(buffers(1, 1)), Thread::interrupt);
        Blocked.until("accept interrupted", server::accept, Thread::interrupt);
        show("loopback's broadcast address", () -> SocketChannel.open(INET).bind(new InetSocketAddress("127.0.0.255", 0)));
        show("IPv6", () -> ServerSocketChannel.open(INET6).bind(new InetSocketAddress("::1", 0)).socket().getInetAddress());

        SocketChannel deaf = SocketChannel.open().bind(ANY_PORT);
        SocketChannel refused = SocketChannel.open();
        refused.configureBlocking(false);
        show("refused later", () -> {
            for (refused.connect(deaf.getLocalAddress()); !refused.finishConnect(); ) {
                Thread.sleep(1);
            }
            return "connected";
        });
        show("refused asynchronously", () -> AsynchronousSocketChannel.open().connect(deaf.getLocalAddress()).get());
    }

    static void datagrams() throws Exception {
        DatagramChannel near = DatagramChannel.open(INET).bind(ANY_PORT);
        DatagramChannel far = DatagramChannel.open().bind(ANY_PORT);
        ByteBuffer small = ByteBuffer.allocate(4);
        print("datagram", near.send(ByteBuffer.allocate(9), far.getLocalAddress()),
                far.receive(small).equals(near.getLocalAddress()), small.position());
        near.connect(far.getLocalAddress());
        far.connect(near.getLocalAddress());
        print("connected", near.write(buffers(2, 3)), far.read(buffers(1, 9)), near.write(small.clear()), far.read(small.clear()));
        print("empty", near.write(ByteBuffer.allocate(0)), near.write(small.clear()), far.read(ByteBuffer.allocate(0)),
                far.read(small.clear()));
        far.configureBlocking(false);
        print("nothing", far.read(small.clear()), far.disconnect().receive(small));
        far.connect(far.getLocalAddress());
        near.write(small.clear());
        show("unreachable", () -> near.read(small.clear()));

        // Memberships on the loopback interface, to which nothing is sent.
        NetworkInterface loopback = NetworkInterface.getByInetAddress(ANY_PORT.getAddress());
        for (String[] names : new String[][] {{"239.255.7.7", "127.0.0.2"}, {"ff01::77", "::1"}}) {
            InetAddress group = InetAddress.getByName(names[0]);
            InetAddress source = InetAddress.getByName(names[1]);
            show("membership", () -> {
                DatagramChannel channel = DatagramChannel.open(group instanceof Inet4Address ? INET : INET6);
                channel.setOption(StandardSocketOptions.IP_MULTICAST_IF, loopback);
                channel.join(group, loopback).block(source).unblock(source).drop();
                channel.join(group, loopback, source).drop();
                return channel.getOption(StandardSocketOptions.IP_MULTICAST_IF);
            });
        }
    }

    static void asynchronous() throws Exception {
        AsynchronousServerSocketChannel server = AsynchronousServerSocketChannel.open().bind(ANY_PORT);
        Future<AsynchronousSocketChannel> accepted = server.accept();
        AsynchronousSocketChannel near = AsynchronousSocketChannel.open();
        near.connect(server.getLocalAddress()).get();
        Future<Integer> read = accepted.get().read(ByteBuffer.allocate(10));
        print("asynchronous", near.write(ByteBuffer.allocate(6)).get(), read.get());
        Future<Integer> pending = near.read(ByteBuffer.allocate(1));
        near.close();
        show("closed while pending", pending::get);
    }

    public static void main(String[] args) throws Exception {
        streams();
        datagrams();
        asynchronous();
    }
}
