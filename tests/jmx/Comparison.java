import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import driver.Host;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.lang.management.MemoryMXBean;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.management.Notification;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.rmi.ssl.SslRMIClientSocketFactory;

/** A JMX client must see the same of a program on java, under atoll run and in a server. */
public class Comparison {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final List<String> lines = new ArrayList<>();
    private final Host host;
    private final Path keys;

    Comparison(Host host, Path keys) {
        this.host = host;
        this.keys = keys;
    }

    void note(String label, Callable<?> action) {
        try {
            lines.add(label + ": " + action.call());
        } catch (SecurityException | IOException e) {
            lines.add(label + ": " + e.getClass().getName());
        } catch (Exception e) {
            throw new AssertionError(host + ": " + label, e);
        }
    }

    void read(Client client) {
        note("own beans", () -> client.names("test:*"));
        note("types", () -> client.names("*:*").stream().map(name -> name.getKeyProperty("type") + "")
                .filter(type -> !type.equals("FlightRecorder")).distinct().sorted().toList());
        note("unreadable", client::unreadable);
        note("command", () -> client.platform(RuntimeMXBean.class).getSystemProperties().get("sun.java.command"));
        note("heap in units of 16 MiB",
                () -> Math.round(client.platform(MemoryMXBean.class).getHeapMemoryUsage().getMax() / 0x1p24));
        note("flag", () -> client.platform(HotSpotDiagnosticMXBean.class).getVMOption("ManagementServer").getValue());
        note("threads", () -> Stream.of(client.platform(ThreadMXBean.class).dumpAllThreads(true, true))
                .map(ThreadInfo::getThreadName).filter(name -> name.startsWith("main")).toList());
        note("dump", () -> client.command("threadPrint").lines().filter(line -> line.startsWith("\"main"))
                .map(line -> line.split("\"")[1]).toList());
        note("histogram", () -> client.command("gcClassHistogram").lines().filter(line -> line.endsWith(" Managed"))
                .map(line -> line.split("\\s+")[2]).toList());
    }

    void listen(Client client, String name) {
        note("own notification", () -> client.provoke("test:name=" + name, () -> setLevel(client)).getMessage());
        note("collection", () -> {
            Notification notification = client.provoke("java.lang:type=GarbageCollector,name=MarkSweepCompact", () -> {
                client.platform(MemoryMXBean.class).gc();
                return null;
            });
            var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            return info.getGcAction() + ", " + (info.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > 0);
        });
    }

    static int setLevel(Client client) throws Exception {
        client.managed().setLevel(7);
        return client.managed().getLevel();
    }

    void twoAtOnce() throws Exception {
        int first = Agent.newPort(), second = Agent.newPort();
        List<Host.Running> copies = List.of(
                host.start(Agent.openOn(first).withOptions("-Xmx48m").withArgs("first"), Project.newFolder()),
                host.start(Agent.openOn(second).withOptions("-Xmx96m").withArgs("second"), Project.newFolder()));
        for (Host.Running copy : copies) {
            copy.awaitLine("running");
        }
        try (Client one = Client.connect(first); Client other = Client.connect(second)) {
            read(one);
            read(other);
            listen(one, "first");
            note("levels", () -> one.managed().getLevel() + " " + other.managed().getLevel());
            note("same pid", () -> one.platform(RuntimeMXBean.class).getPid() == other.platform(RuntimeMXBean.class).getPid());
        }
        for (Host.Running copy : copies) {
            note("end", copy::finish);
        }
    }

    static void write(Path file, String mode, String text) throws IOException {
        Files.setPosixFilePermissions(Files.writeString(file, text), PosixFilePermissions.fromString(mode));
    }

    static Client logIn(int port, String user, String password) throws IOException {
        return Client.connect(port, Map.of(JMXConnector.CREDENTIALS, new String[] {user, password},
                "com.sun.jndi.rmi.factory.socket", new SslRMIClientSocketFactory()));
    }

    /** Passwords and TLS are on unless they are turned off. Every path here is relative. */
    void guarded() throws Exception {
        int port = Agent.newPort(), rmiPort = Agent.newPort();
        Path folder = Project.newFolder();
        Files.copy(keys, folder.resolve("key.p12"));
        write(folder.resolve("passwords"), "rw-------", "watcher sea\nkeeper land\n");
        write(folder.resolve("roles"), "rw-r--r--", "watcher readonly\nkeeper readwrite\n");
        write(folder.resolve("tls"), "rw-------", "javax.net.ssl.keyStore=key.p12\njavax.net.ssl.keyStorePassword=password\n");
        Files.write(folder.resolve("settings"), Stream.of("port=" + port, "rmi.port=" + rmiPort, "host=127.0.0.1",
                "password.file=passwords", "access.file=roles", "registry.ssl=true", "ssl.config.file=tls")
                .map(setting -> Agent.PREFIX + setting).toList());
        Host.Running running = host.start(
                Agent.MANAGED.withOptions("-Dcom.sun.management.config.file=settings").withArgs("guarded"), folder);
        running.awaitLine("running");
        note("rmi.port", () -> connects("127.0.0.1", rmiPort));
        note("another address", () -> connects("127.0.0.2", port));
        note("no TLS", () -> Client.connect(port));
        note("wrong password", () -> logIn(port, "keeper", "sea"));
        Client watcher = logIn(port, "watcher", "sea");
        note("watcher reads", () -> watcher.managed().getLevel());
        note("watcher writes", () -> setLevel(watcher));
        try (Client keeper = logIn(port, "keeper", "land")) {
            note("keeper writes", () -> setLevel(keeper));
        }
        note("end", running::finish);
        note("passwords are still plain", () -> Files.readString(folder.resolve("passwords")).contains("keeper land"));
    }

    static boolean connects(String address, int port) throws IOException {
        try (Socket socket = new Socket(address, port)) {
            return socket.isConnected();
        }
    }

    void start(String label, Program program, Path folder) {
        note(label, () -> {
            Host.Outcome outcome = host.start(program, folder).finish();
            return outcome.status() + " " + outcome.stdout().strip() + outcome.stderr().lines().findFirst().orElse("");
        });
    }

    void starts() throws Exception {
        Path folder = Project.newFolder();
        write(folder.resolve("shown"), "rw-r-----", "keeper land\n");
        start("only local", Agent.MANAGED.withOptions("-Dcom.sun.management.jmxremote"), folder);
        start("no passwords", Agent.with("port=0", "password.file=missing"), folder);
        start("passwords that others can read", Agent.with("port=0", "password.file=shown"), folder);
        try (ServerSocket taken = new ServerSocket(9000, 1, LOOPBACK)) {
            start("port in use", Agent.openOn(taken.getLocalPort()), folder);
        }
    }

    static List<String> observe(Host host, Path keys) throws Exception {
        Comparison comparison = new Comparison(host, keys);
        comparison.twoAtOnce();
        comparison.guarded();
        comparison.starts();
        return comparison.lines;
    }

    public static void main(String[] args) throws Exception {
        Path keys = Project.newFolder().resolve("key.p12");
        Processes.Child.start(new ProcessBuilder(Project.TESTS.resolve("programs/make-key").toString())
                .directory(keys.getParent().toFile())).finish().requireSuccess();
        System.setProperty("javax.net.ssl.trustStore", keys.toString());
        System.setProperty("javax.net.ssl.trustStorePassword", "password");

        List<String> expected = observe(Processes.JAVA, keys);
        expected.forEach(System.out::println);
        try (Server server = new Server()) {
            for (Host host : List.of(Processes.ATOLL_RUN, server)) {
                List<String> actual = observe(host, keys);
                if (!actual.equals(expected)) {
                    actual.removeAll(expected);
                    throw new AssertionError(host + " differs from java in:\n" + String.join("\n", actual));
                }
            }
        }
    }
}
