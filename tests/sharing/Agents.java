import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** What an agent changes, no isolate of the same program sees: not an earlier one, a simultaneous one or a later one. */
public class Agents {
    static Server.Isolate startAndAwait(Fixture fixture, Program program) throws Exception {
        Server.Isolate isolate = fixture.server.start(program, fixture.folder);
        while (isolate.stdout().isEmpty() && fixture.server.call("GET", isolate.path()).get("ended_at").isJsonNull()) {
            Thread.sleep(10);
        }
        return isolate;
    }

    static void expect(Server.Isolate isolate, String expected) throws Exception {
        String actual = isolate.finish().requireSuccess().stdout();
        Fixture.check(actual.equals(expected), "expected " + expected + "but got " + actual);
    }

    public static void main(String[] args) throws Exception {
        try (Fixture fixture = new Fixture(args)) {
            fixture.jar("boot.jar", Fixture.files(""));
            fixture.jar("agent.jar", Map.of("META-INF/MANIFEST.MF",
                    "Premain-Class: Patient\nAgent-Class: Patient\nCan-Retransform-Classes: true\n".getBytes()));
            Program plain = new Program(List.of(Project.BUILD.resolve("sharing/agent").toString(), "/usr/share/java/asm-all.jar"),
                    "Patient", List.of(), List.of("-Djdk.attach.allowAttachSelf"), List.of());
            Program withAgent = plain.withOptions("-javaagent:agent.jar");
            String unchanged = fixture.output(Processes.JAVA, plain);

            // The agent's isolate is the first to load these classes, and to call the natives that read their fields.
            String changed = fixture.compare(withAgent);
            Fixture.check(changed.equals("[2800000, changed, changed, 3, changed]\n"), changed);
            Fixture.check(unchanged.equals("[1600000, true, false, 3, false]\n"), unchanged);

            // Now a neighbour has loaded, linked and compiled them, and the agent comes while they share that code.
            Server.Isolate earlier = startAndAwait(fixture, plain.withArgs("end"));
            Server.Isolate attached = startAndAwait(fixture, plain.withArgs("attach", "end"));
            expect(fixture.server.start(plain, fixture.folder), unchanged);
            expect(fixture.server.start(withAgent, fixture.folder), changed);
            Files.createFile(fixture.folder.resolve("end"));
            expect(attached, changed);
            expect(earlier, unchanged);
            expect(fixture.server.start(plain, fixture.folder), unchanged);
        }
    }
}
