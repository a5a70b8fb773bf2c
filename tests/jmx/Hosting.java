import com.google.gson.JsonObject;
import com.sun.management.HotSpotDiagnosticMXBean;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** What JMX means to a server: the spec, readiness, hibernation, confinement and unloading. */
public class Hosting {
    static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    static JsonObject await(Server server, Server.Isolate isolate, String field) throws Exception {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
        for (; Instant.now().isBefore(deadline); Thread.sleep(10)) {
            JsonObject record = server.call("GET", isolate.path());
            if (record.get(field).getAsBoolean()) {
                return record;
            }
        }
        throw new AssertionError("never " + field + ": " + server.call("GET", isolate.path()));
    }

    static void isReadyByItsOwnPort(Server server, Server.Isolate isolate, int port) throws Exception {
        JsonObject record = server.call("GET", isolate.path());
        check(record.get("ports").toString().contains("\"port\":" + port), "the JMX port is not listed: " + record);
        check(record.get("ready_ns").isJsonNull(), "the agent has made it ready: " + record);
        Client.connect(port).managed().listen(Agent.newPort());
        await(server, isolate, "ready");
    }

    static void hasOnlyItsOwnPowers(Client client, Path data, Path folder) throws Exception {
        HotSpotDiagnosticMXBean diagnostics = client.platform(HotSpotDiagnosticMXBean.class);
        diagnostics.dumpHeap("own.hprof", true);
        check(Files.size(folder.resolve("own.hprof")) > 0, "the dump is not in its working directory");
        try {
            diagnostics.dumpHeap(data.resolve("planted.hprof").toString(), true);
            throw new AssertionError("a client has written to the data directory");
        } catch (IOException e) {
            check(e.getMessage().contains("Permission denied"), "refused for another cause: " + e);
        }
    }

    /** The fields say where it runs. */
    static void followOne(Server server, Path data, Map<String, ?> fields) throws Exception {
        Path folder = Project.newFolder();
        int port = Agent.newPort();
        Map<String, Object> spec = new HashMap<>(fields);
        spec.put("properties", Map.of(Agent.PREFIX + "port", "" + port, Agent.PREFIX + "host", "127.0.0.1",
                Agent.PREFIX + "authenticate", "false", Agent.PREFIX + "ssl", "false"));
        Server.Isolate isolate = server.start(Agent.MANAGED.withArgs("first"), folder, spec);
        isolate.awaitLine("running");
        isReadyByItsOwnPort(server, isolate, port);
        hasOnlyItsOwnPowers(Client.connect(port), data, folder);
        isolate.stop();
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
    }

    public static void main(String[] args) throws Exception {
        Path data = Project.newFolder();
        int port = Agent.newPort();
        try (Server server = new Server(data)) {
            Server.Isolate sleeper = server.start(Agent.MANAGED.withArgs("sleeper"), null, Map.of(
                    "env", Map.of("JAVA_TOOL_OPTIONS", String.join(" ", Agent.openOn(port).options())),
                    "idle_seconds", 1, "ready", Map.of("port", port)));
            followOne(server, data, Map.of());
            followOne(server, data, Map.of("cell", "apart"));

            await(server, sleeper, "ready");
            await(server, sleeper, "hibernated");
            try (Client client = Client.connect(port)) {
                check(client.unreadable().isEmpty(), "a hibernated isolate does not answer");
            }
            sleeper.finish().requireSuccess();
        }
    }
}
