import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import driver.Host;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A server, a working folder, and jars of the package app, which has two versions. */
final class Fixture implements AutoCloseable {
    static final Path FIRST = Project.BUILD.resolve("sharing/first"), SECOND = Project.BUILD.resolve("sharing/second");

    final Path folder = Project.newFolder();
    final Server server;

    /** Programs get these VM options in the server. */
    Fixture(String[] options, String... settings) throws Exception {
        Path config = Files.writeString(folder.resolve("atoll.conf"), "[server]\n" + String.join("\n", settings));
        server = new Server(Project.newFolder(), "--config", config.toString()).inMode(List.of(options));
    }

    static void check(boolean condition, Object otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    static Program probe(Path jar, String... args) {
        return new Program(List.of(jar.toString()), "app.Probes", List.of(args), List.of(), List.of());
    }

    /** The files of a jar of the first version, but for the classes named, which are of the second. */
    static Map<String, byte[]> files(String manifest, String... replaced) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        files.put("META-INF/MANIFEST.MF", ("Manifest-Version: 1.0\n" + manifest + "\n").getBytes());
        try (Stream<Path> classes = Files.list(FIRST.resolve("app"))) {
            for (Path file : classes.toList()) {
                files.put(FIRST.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
        for (String name : replaced) {
            files.put("app/" + name + ".class", Files.readAllBytes(SECOND.resolve("app/" + name + ".class")));
        }
        return files;
    }

    /** Writes a jar whose time is fixed, and whose size follows from the sizes of its files. */
    Path jar(String name, Map<String, byte[]> files) throws IOException {
        Path draft = folder.resolve("draft");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(draft))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTime(0);
                out.putNextEntry(entry);
                out.write(file.getValue());
            }
        }
        Files.setLastModifiedTime(draft, FileTime.fromMillis(0));
        return Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    String output(Host host, Program program) throws Exception {
        return host.start(program, folder).finish().requireSuccess().stdout();
    }

    /** Runs a program on java and twice in the server, and returns the output that all must give. */
    String compare(Program program) throws Exception {
        String expected = output(Processes.JAVA, program);
        for (int run = 1; run <= 2; run++) {
            String actual = output(server, program);
            check(actual.equals(expected), "%s, run %d%n java: %s%natoll: %s".formatted(program, run, expected, actual));
        }
        return expected;
    }

    /** Runs a program in the server, and returns the origin of each class that it has a record of. */
    Map<String, String> origins(Program program, String query) throws Exception {
        Server.Isolate isolate = server.start(program, folder);
        isolate.finish().requireSuccess();
        Map<String, String> origins = new HashMap<>();
        for (JsonElement item : server.call("GET", isolate.path() + "/classes?limit=10000" + query).getAsJsonArray("items")) {
            JsonObject record = item.getAsJsonObject();
            origins.merge(record.get("name").getAsString(), record.get("origin").getAsString(), (a, b) -> a + " " + b);
        }
        return origins;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
