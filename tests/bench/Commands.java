import driver.Installation;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Commands through atoll java and Atoll's JAVA_HOME, each timed as a whole process. */
final class Commands {
    private static final Path ATOLL_HOME = Project.BUILD.resolve("jdk");
    private static final Path JDK_HOME = Project.JDK_BIN.getParent();
    private static final int EARLIER_RUNS = 9;

    private final Path data = Project.newFolder();
    private final Path folder = Project.newFolder();

    private Commands() throws IOException {}

    static void hello(Scale scale, Report report) throws Exception {
        Commands commands = new Commands();
        String[] hello = {"-cp", Project.BUILD.resolve("apps.jar").toString(), "Hello"};
        try (Server server = new Server(commands.data)) {
            List<Samples.Trial> trials = List.of(
                    commands.series(scale, List.of(Project.ATOLL.toString(), "java"), hello),
                    commands.series(scale, List.of(ATOLL_HOME.resolve("bin/java").toString()), hello),
                    commands.series(scale, List.of(JDK_HOME.resolve("bin/java").toString()), hello));
            Samples.medians(scale.of(5, 1), trials.subList(0, 2));
            double[] times = Samples.medians(scale.of(10, 1), trials);
            checkServed(server);
            report.add("atoll java Hello", Report.Unit.NANOSECONDS, times[0], times[2], "java", "1/10");
            report.add("bin/java Hello", Report.Unit.NANOSECONDS, times[1], times[2], "java", "1/10");
        }
    }

    /** The tests are compiled but not run: Debian's Surefire idles for 10 s after a fork, on any JVM. */
    static void builds(Scale scale, Report report) throws Exception {
        Path kotlinc = Installation.fromConda("kotlin=2.3.20").resolve("libexec/kotlin/bin/kotlinc");
        tenth("The 10th Maven build", scale, report,
                "mvn", "--offline", "--batch-mode", "-Dmaven.repo.local=repository", "-DskipTests", "package");
        tenth("The 10th kotlinc", scale, report, kotlinc.toString(), "src/main/kotlin/Till.kt", "-d", "target");
    }

    /** Each figure for Atoll is from a new server. */
    private static void tenth(String measure, Scale scale, Report report, String... command) throws Exception {
        Commands commands = new Commands();
        commands.shell("cp -r '" + Project.TESTS.resolve("command/project") + "'/* . && "
                + "cp -rs /usr/share/maven-repo repository");
        Samples.Trial atoll = () -> {
            try (Server server = new Server(commands.data)) {
                for (int i = 0; i < scale.of(EARLIER_RUNS, 1); i++) {
                    commands.build(ATOLL_HOME, command);
                }
                long time = commands.build(ATOLL_HOME, command);
                checkServed(server);
                return time;
            }
        };
        double[] times = Samples.medians(scale.of(3, 1), List.of(atoll, () -> commands.build(JDK_HOME, command)));
        report.add(measure, Report.Unit.NANOSECONDS, times[0], times[1], "java", "1/4");
    }

    private static void checkServed(Server server) throws IOException {
        if (server.call("GET", "/v1/isolates?limit=1").getAsJsonArray("items").isEmpty()) {
            throw new IllegalStateException("the commands have not run in the server");
        }
    }

    /** The mean of runs in a row. A shell times them, since a JVM takes longer to start a process than some run. */
    private Samples.Trial series(Scale scale, List<String> launcher, String... arguments) {
        int count = scale.of(20, 2);
        String script = "s=$EPOCHREALTIME; for i in {1.." + count + "}; do \"$@\" >/dev/null || exit; done; "
                + "echo $((${EPOCHREALTIME/./} - ${s/./}))";
        return () -> {
            ProcessBuilder builder = new ProcessBuilder("bash", "-c", script, "bash");
            builder.command().addAll(launcher);
            builder.command().addAll(List.of(arguments));
            return Long.parseLong(run(builder, JDK_HOME).strip()) * 1000 / count;
        };
    }

    private long build(Path home, String... command) throws Exception {
        shell("rm -rf target");
        long start = System.nanoTime();
        run(new ProcessBuilder(command), home);
        return System.nanoTime() - start;
    }

    private void shell(String command) throws IOException, InterruptedException {
        run(new ProcessBuilder("sh", "-c", command), JDK_HOME);
    }

    private String run(ProcessBuilder builder, Path home) throws IOException, InterruptedException {
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("ATOLL_"));
        environment.putAll(Map.of("JAVA_HOME", home.toString(), "ATOLL_DATA_DIR", data.toString(), "LC_ALL", "C.UTF-8"));
        Path output = folder.resolve("output");
        Process process = builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(output.toFile()).start();
        if (process.waitFor() != 0) {
            throw new IllegalStateException(builder.command() + " has failed:\n" + Files.readString(output));
        }
        return Files.readString(output);
    }
}
