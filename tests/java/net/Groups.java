import static support.Show.*;

import java.net.DatagramPacket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.MulticastSocket;
import java.net.NetworkInterface;

/** Whether a socket gets a group's datagrams when only another on its port has joined, and a join that fails. */
public class Groups {
    private static final int MOST_GROUPS = 100_000;

    static String receive(MulticastSocket socket) throws Exception {
        DatagramPacket packet = new DatagramPacket(new byte[16], 16);
        socket.setSoTimeout(10_000);
        socket.receive(packet);
        return new String(packet.getData(), 0, packet.getLength());
    }

    public static void main(String[] args) throws Exception {
        InetAddress home = InetAddress.getLoopbackAddress(), group = InetAddress.getByName("239.255.7.8");
        NetworkInterface loopback = NetworkInterface.getByInetAddress(home);
        try (MulticastSocket member = new MulticastSocket(); MulticastSocket sender = new MulticastSocket()) {
            int port = member.getLocalPort();
            member.joinGroup(new InetSocketAddress(group, 0), loopback);
            try (MulticastSocket other = new MulticastSocket(port)) {
                sender.setNetworkInterface(loopback);
                sender.send(new DatagramPacket("group".getBytes(), 5, group, port));
                print("member", receive(member));
                member.close();
                sender.send(new DatagramPacket("direct".getBytes(), 6, home, port));
                print("other", receive(other));
            }
            attempt("too many groups", () -> {
                for (int i = 1; i < MOST_GROUPS; i++) {
                    byte[] address = {(byte) 239, (byte) (i >> 16), (byte) (i >> 8), (byte) i};
                    sender.joinGroup(new InetSocketAddress(InetAddress.getByAddress(address), 0), loopback);
                }
            });
        }
    }
}
