// releases: 21 25
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import static support.Show.*;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import support.Await;

/** Threads that wait for sockets leave their carrier, of which there is one. */
public class Sockets {
    public static void main(String[] args) throws Exception {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
                ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress())) {
            executor.submit(() -> {
                for (;;) {
                    Socket socket = server.accept();
                    executor.submit(() -> {
                        try (socket) {
                            return socket.getInputStream().transferTo(socket.getOutputStream());
                        }
                    });
                }
            });
            List<Socket> clients = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                clients.add(new Socket(server.getInetAddress(), server.getLocalPort()));
            }
            int sum = 0;
            for (int i = clients.size(); i-- > 0;) {
                clients.get(i).getOutputStream().write(i);
                sum += clients.get(i).getInputStream().read();
            }
            print("echoed", sum);

            Thread reader = Thread.startVirtualThread(() -> attempt("read", () -> clients.get(0).getInputStream().read()));
            Await.state(reader, Thread.State.WAITING);
            reader.interrupt();
            reader.join();
            clients.get(1).setSoTimeout(5);
            executor.submit(() -> attempt("timed", () -> clients.get(1).getInputStream().read())).get();
            for (Socket client : clients) {
                client.close();
            }
        }
    }
}
