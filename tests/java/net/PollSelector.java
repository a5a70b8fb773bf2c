// options: -Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.PollSelectorProvider
// modes: every

/** The selector that is built on poll. */
public class PollSelector {
    public static void main(String[] args) throws Exception {
        sockets.Selecting.run();
    }
}
