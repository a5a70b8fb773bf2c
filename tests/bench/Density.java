import driver.Host;
import driver.Http;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * What one more live program costs. For Atoll that is the growth of the server's PSS. For java it
 * is the mean PSS of several processes, which share the pages of the JDK among them.
 */
final class Density {
    private static final Program SLEEPER = Program.app("Sleeper");
    static final Program COUNTER = Program.app("Counter").withOptions("-Dsun.net.httpserver.nodelay=true");

    private Density() {}

    static void sleepers(Scale scale, Report report) throws Exception {
        List<Host.Running> processes = new ArrayList<>();
        for (int i = 0; i < scale.of(20, 2); i++) {
            processes.add(Processes.JAVA.start(SLEEPER, Project.newFolder()));
            processes.get(i).awaitLine("sleeping");
        }
        double java = meanPssThenStop(processes, scale);

        int total = scale.of(10_000, 100), window = total / 100;
        long[] starts = new long[total];
        try (Server server = new Server()) {
            Samples.median(scale.of(300, 2), () -> server.time(SLEEPER.withArgs("0"), null));
            long before = settledPss(server, scale);
            for (int count = 1; count <= total; count++) {
                starts[count - 1] = startSleeper(server);
                if (count == total / 10 || count == total) {
                    report.add("PSS of one more sleeper, at %,d".formatted(count), Report.Unit.BYTES,
                            (settledPss(server, scale) - before) / (double) count, java, "java",
                            count == total ? "0.4 MiB" : "1 MiB");
                }
            }
            long alive = server.call("GET", "/v1/isolates?state=running&limit=1").get("total").getAsLong();
            if (alive != total) {
                throw new IllegalStateException("only " + alive + " of " + total + " sleepers are running");
            }
        }
        report.add("Starting sleeper %,d".formatted(total), Report.Unit.NANOSECONDS,
                Samples.median(Arrays.copyOfRange(starts, total - window, total)),
                Samples.median(Arrays.copyOfRange(starts, window / 2, window / 2 + window)),
                "sleeper " + window, "1.5");
    }

    static void servers(Scale scale, Report report) throws Exception {
        List<Host.Running> processes = new ArrayList<>();
        Path folder = Project.newFolder();
        double javaReply = Samples.median(scale.of(20, 2), () -> firstReply(Processes.JAVA, folder, processes));
        double javaPss = meanPssThenStop(processes, scale);

        int count = scale.of(500, 5);
        try (Server server = new Server()) {
            Samples.Trial another = () -> firstReply(server, null, new ArrayList<>());
            Samples.median(scale.of(5, 1), another);
            long before = settledPss(server, scale);
            report.add("HTTP server's first reply", Report.Unit.NANOSECONDS, Samples.median(count, another),
                    javaReply, "java", "1/8");
            report.add("PSS of one more HTTP server, at " + count, Report.Unit.BYTES,
                    (settledPss(server, scale) - before) / (double) count, javaPss, "java", "1/10");
        }
    }

    static void churn(Scale scale, Report report) throws Exception {
        int late = scale.of(2000, 20), early = late / 10;
        try (Server server = new Server()) {
            long[] before = cycle(server, early, scale), after = cycle(server, late - early, scale);
            reportGrowth(report, " after %,d loads and unloads".formatted(late), after, before, early);
        }
    }

    static void reportGrowth(Report report, String when, long[] after, long[] before, int early) {
        String peer = "after %,d".formatted(early);
        report.add("PSS" + when, Report.Unit.BYTES, after[0], before[0], peer, "5 MiB more");
        report.add("Threads" + when, Report.Unit.COUNT, after[1], before[1], peer, "1");
        report.add("Descriptors" + when, Report.Unit.COUNT, after[2], before[2], peer, "1");
        report.add("Mappings" + when, Report.Unit.COUNT, after[3], before[3], peer, "1");
    }

    private static long[] cycle(Server server, int times, Scale scale) throws Exception {
        for (int i = 0; i < times; i++) {
            Server.Isolate isolate = server.start(SLEEPER, null);
            isolate.awaitLine("sleeping");
            isolate.stop();
        }
        return holdings(server, scale);
    }

    /** The server's PSS, threads, descriptors and mappings. */
    static long[] holdings(Server server, Scale scale) throws Exception {
        Proc proc = new Proc(server.pid());
        return new long[] {settledPss(server, scale), proc.threads(), proc.descriptors(), proc.mappings()};
    }

    /** Returns the server's own measure, from the request to the first bytecode of main. */
    private static long startSleeper(Server server) throws Exception {
        Server.Isolate isolate = server.start(SLEEPER, null);
        isolate.awaitLine("sleeping");
        return server.call("GET", isolate.path()).get("startup_ns").getAsLong();
    }

    private static long firstReply(Host host, Path folder, List<Host.Running> started) throws IOException {
        int port;
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        long start = System.nanoTime();
        started.add(host.start(COUNTER.withArgs(Integer.toString(port)), folder));
        while (true) {
            try {
                Http.count(port);
                return System.nanoTime() - start;
            } catch (ConnectException notYet) {
                if (System.nanoTime() - start > TimeUnit.MINUTES.toNanos(1)) {
                    throw notYet;
                }
                LockSupport.parkNanos(500_000);
            }
        }
    }

    /** Gives stored records and freed pages time to leave memory. */
    static void settle(Scale scale) throws InterruptedException {
        Thread.sleep(scale.of(5000, 100));
    }

    private static long settledPss(Server server, Scale scale) throws Exception {
        settle(scale);
        return new Proc(server.pid()).pss();
    }

    static double meanPssThenStop(List<Host.Running> processes, Scale scale) throws Exception {
        settle(scale);
        long sum = 0;
        for (Host.Running running : processes) {
            sum += new Proc(((Processes.Child) running).process().pid()).pss();
        }
        for (Host.Running running : processes) {
            running.stop();
        }
        return sum / (double) processes.size();
    }
}
