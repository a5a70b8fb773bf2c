package sockets;

import static support.Show.*;

import java.net.*;
import support.Blocked;
import support.Data;

/** Cases for DatagramSocket and MulticastSocket, whatever implements them. */
public final class Datagrams {
    private static final InetAddress HOME = InetAddress.getLoopbackAddress();

    private Datagrams() {}

    private static String receive(DatagramSocket socket, int room) throws Exception {
        DatagramPacket packet = new DatagramPacket(new byte[room + 2], 2, room);
        socket.receive(packet);
        return packet.getAddress() + " " + packet.getLength() + " " + Data.digest(packet.getData());
    }

    public static void run() throws Exception {
        DatagramSocket near = new DatagramSocket(0, HOME);
        DatagramSocket far = new DatagramSocket(0, HOME);
        show("port in use", () -> new DatagramSocket(far.getLocalSocketAddress()));
        for (int size : new int[] {0, 5, 200, 60_000}) {
            near.send(new DatagramPacket(Data.noise(size + 1), 1, size, far.getLocalSocketAddress()));
            print("received", receive(far, size == 200 ? 10 : 65_536));
        }
        attempt("too long", () -> near.send(new DatagramPacket(new byte[70_000], 70_000, far.getLocalSocketAddress())));
        far.setSoTimeout(20);
        show("silence", () -> receive(far, 1));
        far.setSoTimeout(0);

        // Once far listens only to itself, the kernel refuses what near sends it.
        int port = near.getLocalPort();
        far.connect(far.getLocalSocketAddress());
        near.connect(far.getLocalSocketAddress());
        near.send(new DatagramPacket(new byte[1], 1));
        show("unreachable", () -> receive(near, 1));
        near.disconnect();
        far.disconnect();
        far.send(new DatagramPacket(new byte[3], 3, HOME, port));
        print("after disconnecting", receive(near, 8), near.getLocalPort() == port, near.getLocalAddress());

        near.setSendBufferSize(30_000);
        near.setTrafficClass(8);
        print("options", near.getBroadcast(), near.getReuseAddress(), near.getSendBufferSize(), near.getTrafficClass());
        Blocked.until("closed in receive", () -> receive(far, 1), thread -> far.close());
        multicast();
    }

    /** Joins groups on the loopback interface only, and sends nothing. */
    private static void multicast() throws Exception {
        NetworkInterface loopback = NetworkInterface.getByInetAddress(HOME);
        MulticastSocket socket = new MulticastSocket(new InetSocketAddress(HOME, 0));
        print("defaults", socket.getTimeToLive(), socket.getLoopbackMode(), socket.getInterface(), socket.getNetworkInterface());
        socket.setTTL((byte) 200);
        socket.setLoopbackMode(true);
        socket.setNetworkInterface(loopback);
        print("set", socket.getTimeToLive(), socket.getTTL(), socket.getLoopbackMode(), socket.getInterface(),
                socket.getNetworkInterface());
        socket.setInterface(HOME);
        print("by address", socket.getInterface());
        for (String name : new String[] {"239.255.7.7", "ff01::77"}) {
            SocketAddress group = new InetSocketAddress(InetAddress.getByName(name), 0);
            attempt("join", () -> socket.joinGroup(group, loopback));
            attempt("join again", () -> socket.joinGroup(group, loopback));
            attempt("leave", () -> socket.leaveGroup(group, loopback));
            attempt("leave again", () -> socket.leaveGroup(group, loopback));
        }
    }
}
