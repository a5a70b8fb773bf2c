package guards;

import static guards.Expect.*;

import driver.Http;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.*;
import java.util.List;
import java.util.Map;

/** What docs/security.md promises of files, processes and descriptors. The programs beside this one check most of it. */
public final class Guards {
    private static final String CLASSES = Project.BUILD.resolve("driver").toString();
    private static final Map<String, ?> MAY_EXEC = Map.of("allow", Map.of("exec", true));

    private final Server server;
    private final Path data;

    private Guards(Server server, Path data) {
        this.server = server;
        this.data = data;
    }

    private Server.Isolate start(Class<?> main, Map<String, ?> fields, Object... args) throws IOException {
        return server.start(new Program(List.of(CLASSES), main.getName(),
                List.of(args).stream().map(Object::toString).toList(), List.of(), List.of()), null, fields);
    }

    private String run(Class<?> main, Map<String, ?> fields, Object... args) throws IOException {
        return start(main, fields, args).finish().requireSuccess().stdout();
    }

    private void serverAndNeighbour() throws Exception {
        for (String name : List.of("own.jar", "other.jar")) {
            Http.send("PUT", server.url() + "/v1/artifacts/" + name, server.token(), "application/java-archive",
                    Files.readAllBytes(Project.BUILD.resolve("apps.jar")));
        }
        Server.Isolate neighbour = start(Neighbour.class, MAY_EXEC, Project.newFolder().resolve("held"));
        String child = neighbour.awaitLine("child "), folder = neighbour.awaitLine("folder ");
        List<String> classpath = List.of(CLASSES, "artifact:own.jar");
        run(ServerData.class, Map.of("classpath", classpath), data, folder);
        run(ServerData.class, Map.of("classpath", classpath, "allow", Map.of("write", List.of(data.getParent().toString()))),
                data, folder);
        equal(run(ProcessFiles.class, Map.of("stdin", "its input", "allow", Map.of("exec", true)),
                neighbour.awaitLine("thread "), child), "through a link\nby number\n");

        equal(Files.readString(data.resolve("admin.token")).strip(), server.token());
        equal(Files.readString(Path.of(folder, "diary")), "private");
        equal(server.call("GET", neighbour.path()).get("state").getAsString(), "running");
        neighbour.stop();
    }

    private void allowLists() throws Exception {
        Path root = Project.newFolder();
        for (String name : List.of("read", "write", "other")) {
            Files.writeString(Files.createDirectory(root.resolve(name)).resolve("file"), "text");
        }
        Server.Isolate confined = start(Confined.class, Map.of("cwd", Project.newFolder().toString(),
                "allow", Map.of("exec", true, "read", List.of(root + "/read"), "write", List.of(root + "/write"))), root);
        confined.finish().requireSuccess();
        Path temporary = Path.of(confined.awaitLine("temporary "));
        that(temporary.startsWith(data), temporary + " is out of other isolates' reach");
        confined.stop();
        that(!Files.exists(temporary), "temporary files go with the isolate");

        failure("a missing path", "allow.read: No such file", () ->
                start(Confined.class, Map.of("allow", Map.of("read", List.of(root + "/missing"))), root));
    }

    private static boolean isRunning(String pid) {
        try {
            return !Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }

    private void childrenDie(String ending) throws Exception {
        Server.Isolate parent = start(Parent.class, MAY_EXEC, ending);
        List<String> ids = List.of(parent.awaitLine("ids ").split(" "));
        if (ending.equals("stay")) {
            that(ids.stream().allMatch(Guards::isRunning), ids + " are running");
            parent.stop();
        }
        parent.finish();
        for (int waits = 0; waits < 1000 && ids.stream().anyMatch(Guards::isRunning); waits++) {
            Thread.sleep(10);
        }
        equal(ids.stream().filter(Guards::isRunning).map(ids::indexOf).toList(), List.of());
    }

    public static void main(String[] args) throws Exception {
        Path data = Project.newFolder().toRealPath().resolve("data");
        try (Server server = new Server(data)) {
            Guards guards = new Guards(server, data);
            guards.serverAndNeighbour();
            guards.allowLists();
            guards.childrenDie("stay");
            guards.childrenDie("exit");
            guards.run(OpenFiles.class, Map.of("limits", Map.of("open_files", 64)), 64);
            guards.run(ZlibMemory.class, Map.of("limits", Map.of("native_bytes", 8 << 20)), 8 << 20);
        }
    }
}
