import java.io.IOException;
import java.io.Reader;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** With -Xverify:all, Atoll links the same classes of the JDK and of real programs as java does. */
public class Acceptance {
    static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    /** The jars of a job in tests/programs/jobs, or none if this run leaves the job out or they are not Debian's. */
    static List<Path> jarsOf(Path job) throws IOException {
        Properties keys = new Properties();
        try (Reader in = Files.newBufferedReader(job)) {
            keys.load(in);
        }
        List<Path> jars = new ArrayList<>();
        if (keys.containsKey("conda") || !Plan.FULL && keys.getProperty("tags", "").contains("full")) {
            return jars;
        }
        for (String word : keys.getProperty("classpath", "").split("\\s+")) {
            Path entry = Path.of(System.getProperty("jars")).resolve(word);
            jars.addAll(word.endsWith("*") ? list(entry.getParent()) : List.of(entry));
        }
        jars.removeIf(jar -> !jar.toString().endsWith(".jar") || (Files.isSymbolicLink(jar) && !Files.exists(jar)));
        return jars;
    }

    public static void main(String[] args) throws Exception {
        Map<Path, String> classPaths = new TreeMap<>();
        for (Path job : list(Path.of(System.getProperty("jobs")))) {
            List<Path> jars = jarsOf(job);
            String classPath = jars.stream().map(Path::toString).collect(Collectors.joining(":"));
            for (Path jar : jars) {
                classPaths.putIfAbsent(jar.toRealPath(), classPath);
            }
        }
        List<Library> libraries = new ArrayList<>();
        for (Map.Entry<Path, String> jar : classPaths.entrySet()) {
            libraries.add(Library.jar(jar.getKey(), jar.getValue()));
        }

        List<String> modules = !Plan.FULL ? List.of("java.base", "jdk.compiler")
                : ModuleFinder.ofSystem().findAll().stream()
                        .map(module -> module.descriptor().name()).sorted().toList();
        for (String module : modules) {
            libraries.add(Library.module(module));
        }

        Plan plan = new Plan("acceptance");
        int count = 0;
        for (Library library : libraries) {
            for (String name : library.classes().keySet()) {
                plan.add(name, library.classPath(), name, null);
                count++;
            }
        }
        int accepted = plan.compare("-Xverify:all", "--add-modules", String.join(",", modules)).get("ok");
        if (accepted < count * 0.9) {
            throw new AssertionError("java itself links only " + accepted + " of " + count);
        }
    }
}
