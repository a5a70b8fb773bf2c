import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * A service that keeps a Hoard for each client. A connection opens with the client's number, and
 * then each long that it sends is answered by that Hoard. The argument is a Hoard's ballast in MiB.
 */
public class Keeper {
    private static final int DEPTH = 200;
    private static final Map<Integer, Hoard> HOARDS = new ConcurrentHashMap<>();

    public static void main(String[] args) throws IOException {
        int ballast = Integer.parseInt(args[0]);
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            thrown.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        new Thread(Keeper::tick).start();
        try (ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            System.out.println("listening on " + listener.getLocalPort());
            while (true) {
                Socket socket = listener.accept();
                new Thread(() -> serveBelow(DEPTH, socket, ballast)).start();
            }
        }
    }

    /** Writes to the heap at moments that no request chooses. */
    private static void tick() {
        long[] counts = new long[1 << 15];
        for (int i = 0; ; i++) {
            int slot = i % 64 * 512;
            Hoard.require(counts[slot]++ == i / 64, "a tick");
            LockSupport.parkNanos(5_000_000);
        }
    }

    /** The frames hold objects and locks for as long as the connection is open. */
    private static void serveBelow(int depth, Socket socket, int ballast) {
        int[] mark = {depth};
        synchronized (mark) {
            if (depth > 0) {
                serveBelow(depth - 1, socket, ballast);
            } else {
                serve(socket, ballast);
            }
            Hoard.require(mark[0] == depth && Thread.holdsLock(mark), "a frame");
        }
    }

    private static void serve(Socket socket, int ballast) {
        try (socket) {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            Hoard hoard = HOARDS.computeIfAbsent(in.readInt(), client -> new Hoard(ballast));
            while (true) {
                out.write(ByteBuffer.allocate(Long.BYTES).putLong(hoard.applyAsLong(in.readLong())).array());
            }
        } catch (IOException closed) {
            // The client will come back.
        }
    }
}
