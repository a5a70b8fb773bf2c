package sockets;

import static support.Show.*;

import java.io.*;
import java.net.*;
import java.util.*;
import support.Blocked;
import support.Data;

/** Cases for Socket and ServerSocket, whatever implements them. */
public final class Streams {
    private static final InetAddress HOME = InetAddress.getLoopbackAddress();

    private Streams() {}

    record Pair(Socket near, Socket far) {
        static Pair open() throws IOException {
            try (ServerSocket server = new ServerSocket(0, 1, HOME)) {
                return new Pair(new Socket(HOME, server.getLocalPort()), server.accept());
            }
        }

        int read() throws IOException {
            return near.getInputStream().read();
        }
    }

    public static void run() throws Exception {
        listening();
        talking();
        ending();
        options();
    }

    private static void listening() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, HOME);
        print("server", server.getInetAddress(), server.getLocalPort() > 0, server.getReuseAddress());
        show("port in use", () -> new ServerSocket(server.getLocalPort(), 1, HOME));
        server.setSoTimeout(20);
        show("nobody comes", server::accept);
        server.setSoTimeout(0);
        Blocked.until("closed in accept", server::accept, thread -> server.close());

        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(HOME, 0));
            attempt("refused", () -> new Socket().connect(deaf.getLocalSocketAddress()));
            attempt("refused in time", () -> new Socket().connect(deaf.getLocalSocketAddress(), 5000));
        }

        // A backlog of one holds two connections, and the next goes unanswered.
        try (ServerSocket busy = new ServerSocket(0, 1, HOME);
                Socket first = new Socket(HOME, busy.getLocalPort());
                Socket second = new Socket(HOME, busy.getLocalPort())) {
            attempt("unanswered", () -> new Socket().connect(busy.getLocalSocketAddress(), 50));
            Socket waiting = new Socket();
            Blocked.until("closed in connect", () -> {
                waiting.connect(busy.getLocalSocketAddress());
                return "connected";
            }, thread -> waiting.close());
        }
    }

    private static void talking() throws Exception {
        Pair pair = Pair.open();
        print("ends", pair.near.getLocalAddress(), pair.far.getInetAddress(), pair.near.getLocalPort() == pair.far.getPort(),
                pair.near.getPort() == pair.far.getLocalPort());
        pair.far.getOutputStream().write(new byte[] {1, 2, 3});
        print("read", pair.read(), pair.near.getInputStream().available(), pair.near.getInputStream().skip(2));
        pair.near.setSoTimeout(20);
        show("silence", pair::read);
        pair.near.setSoTimeout(0);
        pair.near.setOOBInline(true);
        pair.far.sendUrgentData(99);
        print("urgent", pair.read());

        byte[] data = Data.noise(1_000_000);
        Blocked.until("received", () -> Data.digest(pair.near.getInputStream().readAllBytes()), thread -> {
            pair.far.getOutputStream().write(data, 1, data.length - 1);
            pair.far.shutdownOutput();
        });
        pair.near.getOutputStream().write(7);
        print("half closed", pair.far.getInputStream().read());
    }

    private static void ending() throws Exception {
        Pair closed = Pair.open();
        Blocked.until("closed in read", closed::read, thread -> closed.near.close());
        print("far end", closed.far.getInputStream().read());

        Pair full = Pair.open();
        full.near.setSendBufferSize(4096);
        full.far.setReceiveBufferSize(4096);
        Blocked.until("closed in write", () -> {
            try {
                for (;;) {
                    full.near.getOutputStream().write(new byte[65536]);
                }
            } catch (SocketException e) {
                return e.getClass();
            }
        }, thread -> full.near.close());

        Pair reset = Pair.open();
        reset.far.setSoLinger(true, 0);
        reset.far.close();
        show("reset", reset::read);
        attempt("write after reset", () -> reset.near.getOutputStream().write(1));
    }

    private static void options() throws Exception {
        Socket socket = new Socket();
        print("defaults", socket.getTcpNoDelay(), socket.getKeepAlive(), socket.getSoLinger(), socket.getTrafficClass(),
                socket.getReuseAddress(), socket.getOOBInline(), socket.getSendBufferSize(), socket.getLocalAddress());
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        socket.setSoLinger(true, 9);
        socket.setTrafficClass(0x13);
        socket.setSendBufferSize(20_000);
        socket.setReceiveBufferSize(1);
        socket.setOption(StandardSocketOptions.SO_REUSEPORT, true);
        socket.setOption(jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE, 70);
        socket.setOption(jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL, 8);
        socket.setOption(jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
        socket.setOption(jdk.net.ExtendedSocketOptions.TCP_QUICKACK, false);
        show("out of range", () -> socket.setOption(jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT, 1000));
        for (SocketOption<?> option : socket.supportedOptions().stream().sorted(Comparator.comparing(SocketOption::name)).toList()) {
            show(option.name(), () -> socket.getOption(option));
        }
        socket.setSoLinger(false, 0);
        print("set", socket.getSoLinger(), socket.getTrafficClass(), socket.getTcpNoDelay(), socket.getReceiveBufferSize());
    }
}
