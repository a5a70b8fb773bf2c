package guards;

import java.io.RandomAccessFile;
import java.net.*;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.*;

/** Holds a file, a socket and a child process, and says where they are. */
final class Neighbour {
    private Neighbour() {}

    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("diary"), "private");
        try (RandomAccessFile held = new RandomAccessFile(args[0], "rw");
                ServerSocketChannel socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            held.write(1);
            socket.bind(UnixDomainSocketAddress.of("socket"));
            Process child = new ProcessBuilder("sleep", "600").start();
            System.out.println("folder " + Path.of("").toAbsolutePath());
            System.out.println("thread " + Path.of("/proc/thread-self").toRealPath().getFileName());
            System.out.println("child " + child.pid());
            child.waitFor();
        }
    }
}
