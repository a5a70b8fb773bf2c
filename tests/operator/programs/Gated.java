import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;

/** A service that stays in an initialiser until the file "go" exists in its folder, and then listens. */
public class Gated {
    static class Pool {
        static {
            System.out.println("waiting");
            while (!new File("go").exists()) {
                try {
                    Thread.sleep(10);
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
    }

    static class Late {}

    public static void main(String[] args) throws Exception {
        new Pool();
        new Late();
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket.accept();
        }
    }
}
