// options: --add-opens java.rmi/sun.rmi.transport=ALL-UNNAMED -Djava.rmi.server.hostname=127.0.0.1 -Dsun.rmi.dgc.server.gcInterval=100
import static support.Show.print;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.rmi.server.RMIServerSocketFactory;
import java.util.Map;
import javax.management.ObjectName;
import javax.management.remote.*;
import javax.management.remote.rmi.RMIConnectorServer;

/** JMX over RMI, whose own thread collects when nothing else has for a while. */
public class RemoteObjects {
    public static void main(String[] args) throws Exception {
        Method age = Class.forName("sun.rmi.transport.GC").getMethod("maxObjectInspectionAge");
        age.setAccessible(true);
        long before = System.nanoTime();
        System.gc();
        long millis = (long) age.invoke(null);
        print("age", millis >= 0, millis <= (System.nanoTime() - before) / 1_000_000 + 1);

        RMIServerSocketFactory loopback = port -> new ServerSocket(port, 5, InetAddress.getLoopbackAddress());
        JMXConnectorServer server = JMXConnectorServerFactory.newJMXConnectorServer(
                new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
                Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, loopback),
                ManagementFactory.getPlatformMBeanServer());
        server.start();
        try (JMXConnector client = JMXConnectorFactory.connect(server.getAddress())) {
            print("remote", client.getMBeanServerConnection()
                    .getAttribute(new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME), "SpecVersion"));
        }
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> garbage = new WeakReference<>(new Object(), queue);
        print("collected unasked", queue.remove() == garbage);
        server.stop();
    }
}
