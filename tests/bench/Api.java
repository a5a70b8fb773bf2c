import driver.Host;
import driver.Http;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How fast the API answers. */
final class Api {
    private static final Pattern RATE = Pattern.compile("Requests/sec:\\s*([0-9.]+)");

    /** Makes the filler's records as large as those of a Spring Boot service. */
    private static final String SOURCE = "file:/" + "x".repeat(200) + ".jar";

    private Api() {}

    static void requests(Scale scale, Report report) throws Exception {
        Host.Running peer = Processes.JAVA.start(
                Program.app("Counter").withOptions("-Dsun.net.httpserver.nodelay=true"), Project.newFolder());
        double java = wrk("http://127.0.0.1:" + peer.awaitLine("listening on ") + "/", "none", scale);
        peer.stop();

        try (Server server = new Server()) {
            Server.Isolate isolate = server.start(Program.app("Sleeper"), null);
            isolate.awaitLine("sleeping");
            report.add("GET /v1/isolates/{isolate}", Report.Unit.PER_SECOND,
                    wrk(server.url() + isolate.path(), server.token(), scale), java,
                    "the Counter on java", "10,000/s");
        }
    }

    /** The rows come from real runs, and are read by a new server, which has none in memory. */
    static void history(Scale scale, Report report) throws Exception {
        Path data = Project.newFolder();
        int classesEach = scale.of(12_500, 200), runs = scale.of(400, 5);
        Program filler = Program.app("ManyClasses", Integer.toString(classesEach), SOURCE);

        List<String> paths = new ArrayList<>();
        fill(data, filler, 1, paths);
        double alone = topClasses(data, paths, scale)[1];
        fill(data, filler, runs - 1, paths);
        double[] crowded = topClasses(data, paths, scale);

        long rows = 0;
        try (Server server = new Server(data)) {
            for (String path : paths) {
                rows += server.call("GET", path + "/classes?limit=1").get("total").getAsLong();
            }
        }
        String measure = "The top 100 of a run's %,d classes, of %,d stored".formatted(classesEach, rows);
        report.add(measure + ", perhaps from the disk", Report.Unit.NANOSECONDS, crowded[0], alone,
                "one run stored", "10 ms");
        report.add(measure + ", from the page cache", Report.Unit.NANOSECONDS, crowded[1], alone,
                "one run stored", "10 ms");
    }

    private static void fill(Path data, Program filler, int runs, List<String> paths) throws Exception {
        try (Server server = new Server(data)) {
            for (int i = 0; i < runs; i++) {
                Server.Isolate isolate = server.start(filler, null);
                isolate.finish().requireSuccess();
                isolate.stop();
                paths.add(isolate.path());
            }
        }
    }

    /** Asks about each run in turn, on two new servers. The kernel has what the first one read. */
    private static double[] topClasses(Path data, List<String> paths, Scale scale) throws Exception {
        double[] medians = new double[2];
        for (int pass = 0; pass < medians.length; pass++) {
            try (Server server = new Server(data)) {
                long[] times = new long[scale.of(400, 5)];
                for (int i = 0; i < times.length; i++) {
                    String url = server.url() + paths.get(i % paths.size()) + "/classes?sort=self_ns&limit=100";
                    long start = System.nanoTime();
                    Http.send("GET", url, server.token(), null);
                    times[i] = System.nanoTime() - start;
                }
                medians[pass] = Samples.median(times);
            }
        }
        return medians;
    }

    /** The rate of the second of two runs; the first warms the server. */
    static double wrk(String url, String token, Scale scale) throws Exception {
        List<String> headers = List.of("Authorization: Bearer " + token);
        runWrk(url, headers, scale.of(10, 1));
        return rate(runWrk(url, headers, scale.of(10, 1)));
    }

    /** Returns what wrk prints. */
    static String runWrk(String url, List<String> headers, int seconds) throws Exception {
        return runWrk(url, headers, 16, seconds);
    }

    static String runWrk(String url, List<String> headers, int connections, int seconds) throws Exception {
        List<String> command = new ArrayList<>(List.of("wrk", "--threads", "1", "--connections",
                Integer.toString(connections), "--duration", seconds + "s"));
        // Among thousands, a connection may wait longer than wrk's two seconds for its turn.
        if (connections > 1000) {
            command.addAll(List.of("--timeout", seconds + "s"));
        }
        headers.forEach(header -> command.addAll(List.of("--header", header)));
        command.add(url);
        return Processes.Child.start(new ProcessBuilder(command)).finish().requireSuccess().stdout();
    }

    /** Fails if any request of that run did. */
    static double rate(String output) {
        Matcher rate = RATE.matcher(output);
        if (output.contains("Non-2xx") || output.contains("Socket errors") || !rate.find()) {
            throw new IllegalStateException("requests failed:\n" + output);
        }
        return Double.parseDouble(rate.group(1));
    }
}
