import driver.Host;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** What a process of its own costs an isolate, whether it has that for native code or by a cell's name. */
final class Cells {
    private record Kind(String name, IntFunction<Map<String, ?>> fields) {}

    private static final List<Kind> KINDS = List.of(
            new Kind("allow.jni", number -> Map.of("allow", Map.of("jni", true))),
            new Kind("named", number -> Map.of("cell", "cell-" + number)));

    private static int started;

    private Cells() {}

    static void measure(Scale scale, Report report) throws Exception {
        for (Kind kind : KINDS) {
            hello(kind, scale, report);
        }
        List<Host.Running> processes = new ArrayList<>();
        for (int i = 0; i < scale.of(20, 2); i++) {
            processes.add(Processes.JAVA.start(Program.app("Sleeper"), Project.newFolder()));
            processes.get(i).awaitLine("sleeping");
        }
        double java = Density.meanPssThenStop(processes, scale);
        for (Kind kind : KINDS) {
            sleepers(kind, java, scale, report);
        }
    }

    private static void hello(Kind kind, Scale scale, Report report) throws Exception {
        Program hello = Program.app("Hello");
        Path folder = Project.newFolder();
        try (Server server = new Server()) {
            Samples.Trial inCell = () -> server.time(hello, null, kind.fields().apply(++started));
            Samples.median(scale.of(200, 1), inCell);
            double[] times = Samples.medians(scale.of(50, 2), List.of(inCell, () -> Processes.JAVA.time(hello, folder)));
            report.add("Hello in a new cell, " + kind.name(), Report.Unit.NANOSECONDS, times[0], times[1], "java", "1/4");
        }
    }

    /** The growth is from one cell on, as java's figure is that of processes which share their files. */
    private static void sleepers(Kind kind, double java, Scale scale, Report report) throws Exception {
        int count = scale.of(100, 2);
        try (Server server = new Server()) {
            long before = 0;
            for (int i = 0; i <= count; i++) {
                server.start(Program.app("Sleeper"), null, kind.fields().apply(i)).awaitLine("sleeping");
                before = i == 0 ? settledPss(server, scale) : before;
            }
            report.add("PSS of one more sleeper in a cell, " + kind.name(), Report.Unit.BYTES,
                    (settledPss(server, scale) - before) / (double) count, java, "java", "1/6");
        }
    }

    /** Of the server and its cells. */
    static long settledPss(Server server, Scale scale) throws InterruptedException, IOException {
        Density.settle(scale);
        long total = new Proc(server.pid()).pss();
        for (ProcessHandle cell : ProcessHandle.of(server.pid()).orElseThrow().children().toList()) {
            total += new Proc(cell.pid()).pss();
        }
        return total;
    }
}
