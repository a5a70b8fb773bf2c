import static support.Show.*;

import java.io.*;
import java.net.*;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Files and sockets that are dropped are closed by the collector. */
public class Cleaning {
    static int openCount() {
        return new File("/proc/self/fd").list().length;
    }

    static void drop() throws IOException {
        new FileOutputStream("file").write(1);
        new FileInputStream("file").read();
        new RandomAccessFile("file", "r").read();
        FileChannel.open(Path.of("file")).size();
        new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).getLocalPort();
    }

    public static void main(String[] args) throws Exception {
        drop();
        int before = openCount();
        for (int i = 0; i < 20; i++) {
            drop();
        }
        for (int i = 0; i < 500 && openCount() > before; i++) {
            System.gc();
            Thread.sleep(10);
        }
        print("all closed", openCount() <= before);
    }
}
