import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.PlatformManagedObject;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A JMX client's connection to a copy of Managed. */
record Client(JMXConnector connector, MBeanServerConnection server) implements AutoCloseable {
    static Client connect(int port) throws IOException {
        return connect(port, Map.of());
    }

    static Client connect(int port, Map<String, ?> environment) throws IOException {
        JMXConnector connector = JMXConnectorFactory.connect(
                new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"), environment);
        return new Client(connector, connector.getMBeanServerConnection());
    }

    List<ObjectName> names(String pattern) throws IOException, JMException {
        return server.queryNames(new ObjectName(pattern), null).stream().sorted().toList();
    }

    ManagedMBean managed() throws IOException, JMException {
        return JMX.newMBeanProxy(server, names("test:*").get(0), ManagedMBean.class);
    }

    <T extends PlatformManagedObject> T platform(Class<T> type) throws IOException {
        return ManagementFactory.getPlatformMXBean(server, type);
    }

    String command(String operation) throws IOException, JMException {
        return (String) server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), operation,
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
    }

    /** Reads every attribute of every bean, as an exporter does, and returns those that fail. */
    List<String> unreadable() throws IOException, JMException {
        List<String> failures = new ArrayList<>();
        for (ObjectName name : names("*:*")) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException | JMException e) {
                    // Pools need not have thresholds, and Java 17 has no boot class path.
                    if (!(e.getCause() instanceof UnsupportedOperationException
                            && attribute.getName().matches(".*Threshold.*|BootClassPath"))) {
                        failures.add(name + " " + attribute.getName() + ": " + e);
                    }
                }
            }
        }
        return failures;
    }

    /** The first notification that a bean sends once the action has begun. */
    Notification provoke(String bean, Callable<?> action) throws Exception {
        BlockingQueue<Notification> received = new LinkedBlockingQueue<>();
        server.addNotificationListener(new ObjectName(bean), (each, unused) -> received.add(each), null, null);
        action.call();
        return received.poll(1, TimeUnit.MINUTES);
    }

    /** Lets the program's main return. It may end before it has answered. */
    @Override
    public void close() throws IOException {
        try {
            managed().finish();
        } catch (JMException e) {
            throw new IOException(e);
        } catch (UndeclaredThrowableException e) {
            if (!(e.getCause() instanceof IOException)) {
                throw e;
            }
        }
    }
}
