// modes: every

/** The default selector. */
public class EpollSelector {
    public static void main(String[] args) throws Exception {
        sockets.Selecting.run();
    }
}
