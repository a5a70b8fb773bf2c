// options: -Djdk.net.usePlainSocketImpl=true -Djdk.net.usePlainDatagramSocketImpl=true -Djava.net.preferIPv4Stack=true
// modes: every

/** The older implementations of TCP and UDP, with IPv6 switched off. */
public class LegacySocketsOnIPv4 {
    public static void main(String[] args) throws Exception {
        sockets.Streams.run();
        sockets.Datagrams.run();
    }
}
