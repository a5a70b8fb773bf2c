// options: -Djava.net.preferIPv4Stack=true
// modes: every

/** TCP and UDP with IPv6 switched off. */
public class SocketsOnIPv4 {
    public static void main(String[] args) throws Exception {
        sockets.Streams.run();
        sockets.Datagrams.run();
    }
}
