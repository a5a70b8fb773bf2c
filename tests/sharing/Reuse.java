import driver.Host;
import driver.Http;
import driver.Program;
import driver.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A second run parses nothing, unless the cache has had no room for its classes. */
public class Reuse {
    static void expect(Map<String, String> origins, String part, String origin) {
        List<String> found = origins.keySet().stream().filter(name -> name.contains(part)).map(origins::get).toList();
        Fixture.check(Set.copyOf(found).equals(Set.of(origin)), part + " is " + found + ", not " + origin);
    }

    static void secondRuns(Fixture fixture, Path jar) throws Exception {
        Program direct = Fixture.probe(jar, "run"), custom = Fixture.probe(jar, "loadTwice", jar.toString());
        Map<String, String> first = fixture.origins(direct, ""), second = fixture.origins(direct, "");
        for (String part : List.of("app.Main", "app.Derived", "app.Main$$Lambda", "$$Concat", "$Proxy0")) {
            expect(first, part, "parsed");
        }
        expect(second, "", "shared");
        first.keySet().removeIf(name -> !name.contains("/0x") || second.containsKey(name));
        Fixture.check(first.isEmpty(), "the second run lacks the hidden classes " + first);

        expect(fixture.origins(custom, ""), "app.Derived", "parsed parsed");
        Map<String, String> again = fixture.origins(custom, "");
        expect(again, "app.Derived", "shared shared");
        expect(again, "app.Main$$Lambda", "shared");

        Map<String, String> changed = fixture.origins(Fixture.probe(fixture.jar("b.jar", Fixture.files("", "Base")), "run"), "");
        expect(changed, "app.Base", "parsed");
        expect(changed, "app.Derived", "parsed");
        expect(changed, "app.Main", "shared");
    }

    /** With no room at all, a class is still shared for as long as somebody uses it. */
    static void withoutRoom(Fixture fixture, Path jar) throws Exception {
        Program program = Fixture.probe(jar, "run");
        String expected = fixture.output(fixture.server, program);
        expect(fixture.origins(program, ""), "app.", "parsed");

        Host.Running user = fixture.server.start(Fixture.probe(jar, "runAfter", "never"), fixture.folder);
        user.awaitLine("waiting");
        Map<String, String> meanwhile = fixture.origins(program, "");
        expect(meanwhile, "app.Probes", "shared");
        expect(meanwhile, "app.Main", "parsed");
        user.stop();

        List<Host.Running> racing = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            racing.add(fixture.server.start(program, fixture.folder));
        }
        for (Host.Running running : racing) {
            Fixture.check(running.finish().requireSuccess().stdout().equals(expected), "a racing run differs");
        }
        expect(fixture.origins(program, ""), "app.", "parsed");
    }

    static boolean hasCompiled(Server server) throws Exception {
        return Http.send("GET", server.url() + "/metrics", server.token(), null).lines()
                .noneMatch("atoll_compilations_total 0"::equals);
    }

    static void shortRunsAddUp(Fixture fixture) throws Exception {
        Program hello = Program.app("Hello");
        String expected = fixture.output(fixture.server, hello);
        Fixture.check(!hasCompiled(fixture.server), "one short run was compiled");
        for (int runs = 0; runs < 100 || !hasCompiled(fixture.server); runs++) {
            Fixture.check(runs < 2000, "a program that runs often was never compiled");
            Fixture.check(fixture.output(fixture.server, hello).equals(expected), "a later run differs");
        }
    }

    public static void main(String[] args) throws Exception {
        try (Fixture fixture = new Fixture(args)) {
            shortRunsAddUp(fixture);
            secondRuns(fixture, fixture.jar("a.jar", Fixture.files("")));
        }
        try (Fixture fixture = new Fixture(args, "class_cache_bytes = 0")) {
            withoutRoom(fixture, fixture.jar("a.jar", Fixture.files("")));
        }
    }
}
