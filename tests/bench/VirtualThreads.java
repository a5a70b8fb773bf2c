import driver.Host;
import driver.Job;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;

/** Virtual threads in an isolate, beside the same release's java. Each load has a server to itself. */
final class VirtualThreads {
    private record Parked(long parkNanos, long pss, long endNanos) {}

    private VirtualThreads() {}

    static void measure(Scale scale, Report report) throws Exception {
        if (Runtime.version().feature() < 21) {
            report.note("Virtual threads are measured only with --releases 21,25.");
            return;
        }
        Program loads = Job.load(Project.TESTS.resolve("bench"), "virtual").program();
        parked(loads, scale, report);
        for (int pairs : new int[] {1, 100}) {
            Program program = loads.withArgs("hand-offs", Integer.toString(pairs), Integer.toString(scale.of(1500, 200)));
            double[] rates = Samples.medians(scale.of(9, 1), List.of(() -> {
                try (Server server = new Server()) {
                    return handOffs(server, program);
                }
            }, () -> handOffs(Processes.JAVA, program)));
            report.add("Hand-offs among %d virtual threads".formatted(2 * pairs), Report.Unit.PER_SECOND,
                    rates[0], rates[1], "java", "at least 0.8");
        }
        int connections = scale.of(10_000, 200);
        double java = requestRate(Processes.JAVA, loads.withArgs("serve"), connections, scale);
        try (Server server = new Server()) {
            report.add("Requests on %,d connections, a virtual thread each".formatted(connections), Report.Unit.PER_SECOND,
                    requestRate(server, loads.withArgs("serve"), connections, scale), java, "java", "at least 0.8");
        }
    }

    private static void parked(Program loads, Scale scale, Report report) throws Exception {
        int count = scale.of(1_000_000, 10_000);
        Program program = loads.withArgs("park", Integer.toString(count));
        Parked java = park(Processes.JAVA, program, running -> ((Processes.Child) running).process().pid(), scale), atoll;
        try (Server server = new Server()) {
            atoll = park(server, program, running -> server.pid(), scale);
        }
        String what = "%,d virtual threads".formatted(count);
        report.add("Starting and parking " + what, Report.Unit.NANOSECONDS, atoll.parkNanos(), java.parkNanos(), "java", "1");
        report.add("PSS of the process, with those parked", Report.Unit.BYTES, atoll.pss(), java.pss(), "java", "1");
        report.add("Waking and ending them", Report.Unit.NANOSECONDS, atoll.endNanos(), java.endNanos(), "java", "1");
    }

    private static Parked park(Host host, Program program, ToLongFunction<Host.Running> pid, Scale scale) throws Exception {
        Path folder = Project.newFolder();
        Host.Running running = host.start(program, folder);
        long parkNanos = Long.parseLong(running.awaitLine("parked in "));
        Density.settle(scale);
        long pss = new Proc(pid.applyAsLong(running)).pss();
        Files.createFile(folder.resolve("wake"));
        running.finish().requireSuccess();
        return new Parked(parkNanos, pss, Long.parseLong(running.awaitLine("ended in ")));
    }

    private static long handOffs(Host host, Program program) throws Exception {
        return (long) Double.parseDouble(host.start(program, Project.newFolder()).finish().requireSuccess().stdout());
    }

    /** The rate of the second of two runs; the first warms the server. */
    private static double requestRate(Host host, Program program, int connections, Scale scale) throws Exception {
        Host.Running running = host.start(program, Project.newFolder());
        try {
            String url = "http://127.0.0.1:" + running.awaitLine("listening on ") + "/";
            Api.runWrk(url, List.of(), connections, scale.of(10, 1));
            return Api.rate(Api.runWrk(url, List.of(), connections, scale.of(15, 1)));
        } finally {
            running.stop();
        }
    }
}
