import driver.Host;
import driver.Job;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.util.ArrayList;
import java.util.List;

/** How programs run once they are warm. */
final class SteadyState {
    private static final int LIVE_MEBIBYTES = 256;

    private SteadyState() {}

    static void kernels(Scale scale, Report report) throws Exception {
        report.addTimes(timeKernels(load("kernels"), "Kernel: ", scale), "java", "", "1.75");
    }

    static void foreign(Scale scale, Report report) throws Exception {
        if (Runtime.version().feature() < 21) {
            report.note("The foreign API needs --releases 21 or 25.");
            return;
        }
        for (Report.Pair pair : timeKernels(load("foreign"), "A million ", scale)) {
            report.add(pair.measure(), Report.Unit.NANOSECONDS, pair.atoll(), pair.peer(), "java",
                    pair.measure().contains("downcalls") ? "3" : "");
        }
    }

    /** Each kernel has a VM or server to itself, so that none shapes another's profiles. */
    private static List<Report.Pair> timeKernels(Program kernels, String label, Scale scale) throws Exception {
        List<Report.Pair> times = new ArrayList<>();
        for (String name : output(Processes.JAVA, kernels).lines().toList()) {
            Program kernel = kernels.withArgs(name, Integer.toString(scale.of(1500, 10)));
            String[] java = output(Processes.JAVA, kernel).strip().split(" "), atoll;
            try (Server server = new Server()) {
                atoll = output(server, kernel).strip().split(" ");
            }
            if (!atoll[0].equals(java[0])) {
                throw new IllegalStateException(name + " computes " + atoll[0] + ", but on java " + java[0]);
            }
            times.add(new Report.Pair(label + name, Long.parseLong(atoll[1]), Long.parseLong(java[1])));
        }
        return times;
    }

    static void jetty(Scale scale, Report report) throws Exception {
        Program jetty = load("jetty");
        double java = requestRate(Processes.JAVA, jetty, scale);
        try (Server server = new Server()) {
            report.add("Warm Jetty", Report.Unit.PER_SECOND, requestRate(server, jetty, scale), java, "java",
                    "at least 0.7");
        }
    }

    static void pauses(Scale scale, Report report) throws Exception {
        Program cache = load("cache");
        String size = Integer.toString(scale.of(LIVE_MEBIBYTES, 8));
        Program serving = cache.withArgs("serve", size, Integer.toString(scale.of(10, 2)));
        Program collecting = cache.withArgs("collect", size);
        long[] java = numbers(output(Processes.JAVA, serving));
        long[] sameProcess = numbers(output(Processes.JAVA, collecting));
        try (Server server = new Server()) {
            long[] atoll = numbers(output(server, serving));
            report.add("Young pause with %s MiB live, p99 of %d".formatted(size, atoll.length), Report.Unit.NANOSECONDS,
                    percentile(atoll, 99), percentile(java, 99), "java", "10 ms");

            Server.Isolate neighbour = server.start(cache.withArgs("watch"), null);
            neighbour.awaitLine("watching");
            output(server, collecting);
            report.add("A neighbour's longest 1 ms sleep, during full collections", Report.Unit.NANOSECONDS,
                    percentile(numbers(neighbour.stdout()), 100), percentile(sameProcess, 100), "a thread on java",
                    "no pause");
        }
    }

    private static Program load(String name) throws Exception {
        return Job.load(Project.TESTS.resolve("bench"), name).program();
    }

    private static String output(Host host, Program program) throws Exception {
        return host.start(program, Project.newFolder()).finish().requireSuccess().stdout();
    }

    private static double requestRate(Host host, Program program, Scale scale) throws Exception {
        Host.Running running = host.start(program, Project.newFolder());
        try {
            return Api.wrk("http://127.0.0.1:" + running.awaitLine("listening on ") + "/greet?name=atoll", "none", scale);
        } finally {
            running.stop();
        }
    }

    /** The lines that are numbers, in rising order. */
    private static long[] numbers(String output) {
        return output.lines().filter(line -> line.matches("\\d+")).mapToLong(Long::parseLong).sorted().toArray();
    }

    private static double percentile(long[] sorted, int percent) {
        return sorted.length == 0 ? Double.NaN : sorted[(sorted.length * percent - 1) / 100];
    }
}
