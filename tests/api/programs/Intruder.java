import com.sun.tools.attach.VirtualMachine;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * Intruder PID...: asks each for its properties, through jdk.attach, by hand, and through a child. With no argument it
 * prints its own id, and sleeps.
 */
public class Intruder {
    static String byApi(String pid) {
        try {
            VirtualMachine.attach(pid).getSystemProperties();
            return "answered";
        } catch (Exception e) {
            return "refused";
        }
    }

    static String byHand(String pid) {
        try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of("/tmp/.java_pid" + pid))) {
            socket.write(ByteBuffer.wrap("1\0properties\0\0\0\0".getBytes()));
            return socket.read(ByteBuffer.allocate(1)) > 0 ? "answered" : "refused";
        } catch (Exception e) {
            return "refused";
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            System.out.println(ProcessHandle.current().pid());
            Thread.sleep(Long.MAX_VALUE);
        } else if (args[0].equals("child")) {
            System.out.print(byHand(args[1]));
            return;
        }
        for (String pid : args) {
            Process child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
                    System.getProperty("java.class.path"), "Intruder", "child", pid).start();
            System.out.println(byApi(pid) + " " + byHand(pid) + " " + new String(child.getInputStream().readAllBytes()));
        }
    }
}
