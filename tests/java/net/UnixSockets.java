// modes: every
import static java.net.StandardProtocolFamily.UNIX;
import static support.Show.*;

import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import jdk.net.ExtendedSocketOptions;
import support.Blocked;

/** Unix domain sockets. */
public class UnixSockets {
    static UnixDomainSocketAddress at(String name) {
        return UnixDomainSocketAddress.of(name);
    }

    public static void main(String[] args) throws Exception {
        ServerSocketChannel server = ServerSocketChannel.open(UNIX).bind(at("server"));
        SocketChannel nameless = SocketChannel.open(at("server"));
        SocketChannel far = server.accept();
        print("nameless", server.getLocalAddress(), nameless.getLocalAddress(), far.getRemoteAddress(), far.getLocalAddress());
        print("data", nameless.write(ByteBuffer.allocate(5)), far.read(ByteBuffer.allocate(9)));
        print("peer", far.getOption(ExtendedSocketOptions.SO_PEERCRED));
        try {
            SocketChannel.open(UNIX).getOption(ExtendedSocketOptions.SO_PEERCRED);
        } catch (SocketException e) {
            print("no peer"); // The message on java is that of an earlier, unrelated error.
        }
        SocketChannel.open(UNIX).bind(at("clïent")).connect(at("server"));
        print("named", server.accept().getRemoteAddress());

        show("in use", () -> ServerSocketChannel.open(UNIX).bind(at("server")));
        show("missing", () -> SocketChannel.open(at("missing")));
        for (int length = 106; length <= 108; length++) {
            String name = "n".repeat(length);
            show("long name", () -> ServerSocketChannel.open(UNIX).bind(at(name)).getLocalAddress().toString().length());
        }
        Blocked.until("closed in accept", server::accept, thread -> server.close());
        show("nobody listens", () -> SocketChannel.open(at("server")));
        print("left behind", Files.getAttribute(Path.of("server"), "isOther"));
    }
}
