import com.google.gson.JsonObject;
import driver.Http;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A server in which a Witness runs, beside the tenants that a test or benchmark adds. */
final class Neighbourhood implements AutoCloseable {
    static final long MIB = 1 << 20;

    final Server server = new Server();
    final Server.Isolate witness;
    final int port;

    /** Every tenant gets these VM options. */
    Neighbourhood(List<String> options) throws IOException, InterruptedException {
        server.inMode(options);
        witness = start("Witness", "", null, Map.of());
        port = Integer.parseInt(witness.awaitLine("listening on "));
    }

    Server.Isolate start(String tenant, String name, Path cwd, Map<String, ? extends Number> limits,
            String... moreOptions) throws IOException {
        // Only a tenant that is given a library gets allow.jni, which takes it out of the witness's process.
        boolean isNative = List.of(moreOptions).stream().anyMatch(option -> option.startsWith("-Dlibrary="));
        Program program = new Program(List.of(Project.BUILD.resolve("tenants.jar").toString()), tenant,
                List.of(name), List.of(moreOptions), isNative ? List.of("exec", "jni") : List.of("exec"));
        return server.start(program, cwd, Map.of("limits", limits));
    }

    String ask(String path) throws IOException {
        return Http.send("GET", "http://127.0.0.1:" + port + path, null, null);
    }

    JsonObject record(Server.Isolate isolate) throws IOException {
        return server.call("GET", isolate.path());
    }

    static void require(boolean condition, Object complaint) {
        if (!condition) {
            throw new AssertionError(complaint);
        }
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        while (!condition.call()) {
            require(System.nanoTime() < deadline, "gave up waiting for " + what);
            Thread.sleep(5);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
