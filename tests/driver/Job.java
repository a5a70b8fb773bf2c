package driver;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** A real program with work to do, from tests/programs/jobs. docs/testing.md lists the keys. */
public record Job(String name, Program program, String prepare) {
    private static final Path PROGRAMS = Project.TESTS.resolve("programs");
    private static final Path JARS = Path.of("/usr/share/java");

    /** Reads the job, and compiles its main class if that is one of ours. */
    public static Job load(String name) throws IOException, InterruptedException {
        return load(PROGRAMS, name);
    }

    /** The same, from another folder that has jobs/ and sources/. */
    public static Job load(Path folder, String name) throws IOException, InterruptedException {
        Properties keys = new Properties();
        try (Reader in = Files.newBufferedReader(folder.resolve("jobs/" + name + ".properties"))) {
            keys.load(in);
        }
        keys.replaceAll((key, value) -> value.toString().replace("$TESTS", Project.TESTS.toString()));

        String conda = keys.getProperty("conda");
        String install = keys.getProperty("install");
        Path jars = conda != null ? Installation.fromConda(conda)
                : install != null ? Installation.of(name, install) : JARS;
        keys.replaceAll((key, value) -> value.toString().replace("$FILES", jars.toString())
                .replace("$JDK", Project.JDK.toString()));
        List<String> classpath = new ArrayList<>();
        words(keys, "classpath").forEach(jar -> classpath.add(jars.resolve(jar).toString()));
        String main = keys.getProperty("main");
        Path source = folder.resolve("sources/" + main + ".java");
        if (Files.exists(source)) {
            Path classes = Project.newFolder();
            classpath.add(classes.toString());
            // Later releases deprecate what a source that 17 must compile cannot do without.
            String onWarning = Runtime.version().feature() == 17 ? "-Werror" : "-nowarn";
            List<String> command = new ArrayList<>(List.of(Project.JDK_BIN.resolve("javac").toString(),
                    "-encoding", "UTF-8", "-d", ".", "-proc:none", "-Xlint:all,-classfile,-path,-serial", onWarning,
                    "-cp", String.join(":", classpath), "-sourcepath", source.getParent().toString(),
                    source.toString()));
            if (words(keys, "options").contains("--enable-preview")) {
                command.addAll(List.of("--enable-preview", "-source", Integer.toString(Runtime.version().feature())));
            }
            run(classes, command.toArray(String[]::new));
        }
        return new Job(name, new Program(classpath, main, words(keys, "args"), words(keys, "options"),
                words(keys, "allow")), keys.getProperty("prepare", ""));
    }

    /** A new working directory that holds the job's input. */
    public Path newFolder() throws IOException, InterruptedException {
        Path folder = Project.newFolder();
        shell(folder, prepare);
        return folder;
    }

    static void shell(Path cwd, String command) throws IOException, InterruptedException {
        run(cwd, "env", "PATH=" + Project.JDK_BIN + ":" + System.getenv("PATH"), "sh", "-ec", command);
    }

    private static List<String> words(Properties keys, String key) {
        String value = keys.getProperty(key, "").strip();
        return value.isEmpty() ? List.of() : List.of(value.split("\\s+"));
    }

    private static void run(Path cwd, String... command) throws IOException, InterruptedException {
        Processes.Child.start(new ProcessBuilder(command).directory(cwd.toFile())).finish().requireSuccess();
    }
}
