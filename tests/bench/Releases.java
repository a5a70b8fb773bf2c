import driver.Host;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a small program costs on the driver's release: as the server's default, and beside 17. */
final class Releases {
    private static final int RELEASE = Runtime.version().feature();
    private static final Map<String, ?> ON_RELEASE = Map.of("jdk", RELEASE);
    private static final Program SLEEPER = Program.app("Sleeper");

    private record Setting(String name, String jdks) {
        Server start() throws Exception {
            return new Server(Project.newFolder(), "--jdk", jdks);
        }
    }

    private Releases() {}

    static void measure(Scale scale, Report report) throws Exception {
        List<Setting> settings = new ArrayList<>(List.of(new Setting("the default", Project.JDK.toString())));
        if (RELEASE != 17) {
            settings.add(new Setting("in its cell", System.getProperty("atoll.jdk17") + ":" + Project.JDK));
        }
        for (Setting setting : settings) {
            try (Server server = setting.start()) {
                hello(server, Program.app("Hello"), "Hello, " + setting.name(), scale, report);
                hello(server, Program.app("HelloExit"), "Hello with System.exit, " + setting.name(), scale, report);
            }
        }
        List<Host.Running> processes = new ArrayList<>();
        for (int i = 0; i < scale.of(20, 2); i++) {
            processes.add(Processes.JAVA.start(SLEEPER, Project.newFolder()));
            processes.get(i).awaitLine("sleeping");
        }
        double java = Density.meanPssThenStop(processes, scale);
        for (Setting setting : settings) {
            sleepers(setting, java, scale, report);
        }
    }

    private static void hello(Server server, Program program, String measure, Scale scale, Report report)
            throws Exception {
        Path folder = Project.newFolder();
        Samples.Trial isolates = () -> (long) Samples.median(scale.of(20, 2), () -> server.time(program, null, ON_RELEASE));
        Samples.median(scale.of(25, 1), isolates);
        double[] times = Samples.medians(scale.of(25, 2), List.of(isolates, () -> Processes.JAVA.time(program, folder)));
        report.add(measure, Report.Unit.NANOSECONDS, times[0], times[1], "java", "1/25");
    }

    private static void sleepers(Setting setting, double java, Scale scale, Report report) throws Exception {
        int count = scale.of(1000, 20);
        try (Server server = setting.start()) {
            Samples.median(scale.of(300, 2), () -> server.time(SLEEPER.withArgs("0"), null, ON_RELEASE));
            long before = Cells.settledPss(server, scale);
            for (int i = 0; i < count; i++) {
                server.start(SLEEPER, null, ON_RELEASE).awaitLine("sleeping");
            }
            report.add("PSS of one more sleeper, at %,d, %s".formatted(count, setting.name()), Report.Unit.BYTES,
                    (Cells.settledPss(server, scale) - before) / (double) count, java, "java", "0.25 MiB");
        }
    }
}
