import driver.Program;
import driver.Project;
import java.util.List;
import java.util.stream.Stream;

/** Starts copies of Managed with settings for the management agent. */
final class Agent {
    static final String PREFIX = "com.sun.management.jmxremote.";
    static final Program MANAGED = new Program(List.of(Project.BUILD.resolve("tests/jmx/classes").toString()),
            "Managed", List.of(), List.of("-XX:+UseSerialGC", "-Djava.rmi.server.hostname=127.0.0.1"), List.of());

    /** RMI keeps connections by port, so no port is used twice. The network is the test's own. */
    private static int lastPort = 9000;

    private Agent() {}

    static int newPort() {
        return ++lastPort;
    }

    /** A setting is a property without its prefix, such as ssl=false. */
    static Program with(String... settings) {
        return MANAGED.withOptions(Stream.concat(Stream.of("host=127.0.0.1"), Stream.of(settings))
                .map(setting -> "-D" + PREFIX + setting).toArray(String[]::new));
    }

    static Program openOn(int port) {
        return with("port=" + port, "authenticate=false", "ssl=false");
    }
}
