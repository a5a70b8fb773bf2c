// options: -Djdk.net.usePlainSocketImpl=true -Djdk.net.usePlainDatagramSocketImpl=true
// modes: every

/** The older implementations of TCP and UDP. */
public class LegacySockets {
    public static void main(String[] args) throws Exception {
        sockets.Streams.run();
        sockets.Datagrams.run();
    }
}
