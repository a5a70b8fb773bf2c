// modes: every

/** TCP and UDP through java.net. */
public class Sockets {
    public static void main(String[] args) throws Exception {
        sockets.Streams.run();
        sockets.Datagrams.run();
    }
}
