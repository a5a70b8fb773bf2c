import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CountDownLatch;
import javax.management.Notification;
import javax.management.NotificationBroadcasterSupport;
import javax.management.ObjectName;

/** Managed [NAME]: offers a bean of that name, and runs until a client calls finish. */
public class Managed extends NotificationBroadcasterSupport implements ManagedMBean {
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile int level;
    private ServerSocket socket;

    @Override
    public int getLevel() {
        return level;
    }

    @Override
    public void setLevel(int level) {
        this.level = level;
        sendNotification(new Notification("level", this, level, "now " + level));
    }

    @Override
    public void listen(int port) throws IOException {
        socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    @Override
    public void finish() {
        finished.countDown();
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            System.out.println("agent threads: " + Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().startsWith("RMI TCP Accept")).count());
            return;
        }
        Managed bean = new Managed();
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, new ObjectName("test:name=" + args[0]));
        Thread.currentThread().setName("main of " + args[0]);
        System.out.println("running");
        bean.finished.await();
    }
}
