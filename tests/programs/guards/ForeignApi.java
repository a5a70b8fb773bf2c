package guards;

import static guards.Expect.*;

import com.google.gson.JsonObject;
import driver.Host;
import driver.Job;
import driver.Program;
import driver.Project;
import driver.Server;
import java.util.Map;

/** What docs/foreign.md promises of isolates in a server, on Java 21 or 25. The programs are in sources/. */
public final class ForeignApi {
    private static final Map<String, ?> WITH_JNI = Map.of("allow", Map.of("jni", true));
    private static final int LIMIT_MEBIBYTES = 8;

    private ForeignApi() {}

    private static void withoutPermission(Server server, Program uses, String address) throws Exception {
        Server.Isolate isolate = server.start(uses.withArgs("reach", address, Integer.toString(LIMIT_MEBIBYTES)), null,
                Map.of("limits", Map.of("native_bytes", LIMIT_MEBIBYTES << 20)));
        isolate.finish().requireSuccess();
        String met = server.call("GET", isolate.path()).get("limits_met").toString();
        that(met.contains("allow.jni") && met.contains("native_bytes"), met + " names both settings");
    }

    private static void stuckInDowncall(Server server, Program uses) throws Exception {
        Server.Isolate isolate = server.start(uses.withArgs("pause"), null, WITH_JNI);
        isolate.awaitLine("from C");
        server.call("POST", isolate.path() + "/gc");
        String dump = server.call("GET", isolate.path() + "/threads").toString();
        that(dump.contains("pauseInC"), dump + " has the caller");
        equal(isolate.stdout(), "from C\n");
        JsonObject ended = server.call("DELETE", isolate.path() + "?grace=0");
        that(!ended.get("ended_at").isJsonNull() && !ended.toString().contains("stuck"), ended + " has ended, and blames no thread");
    }

    private static void crashInDowncall(Server server, Program uses) throws Exception {
        Host.Outcome outcome = server.start(uses.withArgs("crash"), null, WITH_JNI).finish();
        that(outcome.stderr().contains("SIGSEGV"), outcome + " names the signal");
    }

    public static void main(String[] args) throws Exception {
        Program uses = Job.load(Project.TESTS.resolve("programs/guards"), "foreign").program();
        try (Server server = new Server()) {
            Server.Isolate neighbour = server.start(uses.withArgs("hold"), null);
            withoutPermission(server, uses, neighbour.awaitLine("address "));
            stuckInDowncall(server, uses);
            crashInDowncall(server, uses);
            equal(server.call("GET", neighbour.path()).get("state").getAsString(), "running");
        }
    }
}
