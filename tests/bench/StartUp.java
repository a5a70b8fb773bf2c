import driver.Host;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** How soon, and how often, a short program runs on a warm server, and how soon under atoll run. */
final class StartUp {
    private static final int CLIENTS = 4;

    private StartUp() {}

    static void hello(Scale scale, Report report) throws Exception {
        Program fromJar = Program.app("Hello");
        try (Server server = new Server()) {
            compare(server, fromFolder(), "Hello, from a folder", "1/10", scale, report);
            compare(server, fromJar, "Hello, from a jar", "1/30", scale, report);
            compare(server, Program.app("HelloStreams"), "Hello with lambdas and streams", "1/12", scale, report);
        }
    }

    /** Each run is a process. The first has left a cache file. */
    static void run(Scale scale, Report report) throws Exception {
        Path folder = Project.newFolder();
        Map<String, Program> programs = new TreeMap<>(Map.of("folder", fromFolder(), "jar", Program.app("Hello")));
        for (Map.Entry<String, Program> each : programs.entrySet()) {
            Samples.Trial atoll = () -> Processes.ATOLL_RUN.time(each.getValue(), folder);
            Samples.Trial java = () -> Processes.JAVA.time(each.getValue(), folder);
            Samples.medians(2, List.of(atoll, java));
            double[] times = Samples.medians(scale.of(50, 2), List.of(atoll, java));
            report.add("atoll run Hello, from a " + each.getKey(), Report.Unit.NANOSECONDS, times[0], times[1], "java", "1/4");
        }
    }

    private static Program fromFolder() {
        return new Program(List.of(Project.BUILD.resolve("apps").toString()), "Hello", List.of(), List.of(), List.of());
    }

    static void rate(Scale scale, Report report) throws Exception {
        try (Server server = new Server()) {
            runsPerSecond(server, null, scale.of(200, 2));
            report.add("Hello runs, from " + CLIENTS + " clients", Report.Unit.PER_SECOND,
                    runsPerSecond(server, null, scale.of(1000, 5)),
                    runsPerSecond(Processes.JAVA, Project.newFolder(), scale.of(40, 2)), "java", "500/s");
        }
    }

    private static void compare(Server server, Program program, String measure, String goal, Scale scale,
            Report report) throws Exception {
        Path folder = Project.newFolder();
        Samples.Trial isolates = () -> (long) Samples.median(scale.of(20, 2), () -> server.time(program, null));
        Samples.median(scale.of(25, 1), isolates);
        double[] times = Samples.medians(scale.of(25, 2), List.of(isolates, () -> Processes.JAVA.time(program, folder)));
        report.add(measure, Report.Unit.NANOSECONDS, times[0], times[1], "java", goal);
    }

    private static double runsPerSecond(Host host, Path folder, int runsEach) throws Exception {
        Callable<Double> client = () -> Samples.median(runsEach, () -> host.time(Program.app("Hello"), folder));
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            long start = System.nanoTime();
            for (Future<Double> done : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
                done.get();
            }
            return CLIENTS * runsEach * 1e9 / (System.nanoTime() - start);
        } finally {
            clients.shutdown();
        }
    }
}
