// releases: 21 25
import static support.Show.*;

import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import jdk.net.ExtendedSocketOptions;
import support.Await;

/** Options that 17 lacks, and sockets in virtual threads, which make them non-blocking. */
public class NewerSockets {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();

    /** Runs `then` once the work has parked. */
    static void whenParked(String label, Callable<?> work, AutoCloseable then) throws Exception {
        FutureTask<?> task = new FutureTask<>(work);
        Thread thread = Thread.startVirtualThread(task);
        Await.until(() -> thread.getState().name().endsWith("WAITING"));
        then.close();
        show(label, task::get);
    }

    public static void main(String[] args) throws Exception {
        for (DatagramChannel channel : new DatagramChannel[] {DatagramChannel.open(), DatagramChannel.open(StandardProtocolFamily.INET)}) {
            var option = ExtendedSocketOptions.IP_DONTFRAGMENT;
            print("do not fragment", channel.getOption(option), channel.setOption(option, true).getOption(option),
                    channel.setOption(option, false).getOption(option));
            channel.close();
        }

        ServerSocket server = new ServerSocket(0, 1, HERE);
        Socket client = new Socket();
        Socket[] accepted = new Socket[1];
        whenParked("accept", () -> (accepted[0] = server.accept()).isConnected(), () -> client.connect(server.getLocalSocketAddress()));
        whenParked("read", () -> client.getInputStream().read(), () -> accepted[0].getOutputStream().write(7));
        int size = 32 << 20;
        whenParked("write", () -> {
            client.getOutputStream().write(new byte[size]);
            return "done";
        }, () -> accepted[0].getInputStream().skipNBytes(size));
        whenParked("closed in read", () -> client.getInputStream().read(), client);
        whenParked("closed in accept", server::accept, server);

        try (DatagramSocket socket = new DatagramSocket(new InetSocketAddress(HERE, 0))) {
            DatagramPacket packet = new DatagramPacket(new byte[8], 8);
            whenParked("receive", () -> {
                socket.receive(packet);
                return packet.getLength();
            }, () -> {
                try (DatagramSocket sender = new DatagramSocket(new InetSocketAddress(HERE, 0))) {
                    sender.send(new DatagramPacket(new byte[3], 3, socket.getLocalSocketAddress()));
                }
            });
        }
    }
}
