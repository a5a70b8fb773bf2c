import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import driver.Http;
import driver.Processes;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How soon a real service answers when it starts from a snapshot, and what such a copy costs. */
final class Snapshots {
    private enum Measure {
        WARM("restored on a warm server", Report.Unit.NANOSECONDS, "1/50"),
        NEW("restored on a new server", Report.Unit.NANOSECONDS, "1/15"),
        UNCACHED("the same, its snapshot not in the page cache", Report.Unit.NANOSECONDS, "1/15"),
        ONE_MORE("one more restored copy", Report.Unit.BYTES, "1/20"),
        UNASKED("restored on a warm server, with no ready.path", Report.Unit.NANOSECONDS, ""),
        ONE_MORE_UNASKED("one more restored copy, with no ready.path", Report.Unit.BYTES, "");

        final String title;
        final Report.Unit unit;
        final String goal;

        Measure(String title, Report.Unit unit, String goal) {
            this.title = title;
            this.unit = unit;
            this.goal = goal;
        }
    }

    /** One program, whose copies differ only in their names and ports. */
    private record Subject(Service service, Service.Prepared prepared, boolean hasReadyPath) {
        Subject(Service service, boolean hasReadyPath) throws Exception {
            this(service, service.prepare(), hasReadyPath);
        }

        Map<String, Object> spec(int port) {
            Map<String, Object> spec = prepared.spec();
            spec.putAll(Map.of("snapshot", true, "name", "copy-" + port, "ports", Map.of(prepared.port(), port)));
            if (hasReadyPath) {
                spec.put("ready", Map.of("port", prepared.port(), "path", prepared.path()));
            }
            return spec;
        }

        String url(int port) {
            return "http://127.0.0.1:" + port + prepared.path();
        }

        /** Tomcat compiles a page for its first request. If that follows the capture, it outdates the snapshot. */
        void capture(Server server) throws Exception {
            runOnce(server);
            if (!hasReadyPath) {
                runOnce(server);
            }
        }

        private void runOnce(Server server) throws Exception {
            int port = Service.freePort();
            JsonObject record = post(server, "?wait_ready=120", new Gson().toJson(spec(port)));
            if (record.get("snapshot_id").isJsonNull()) {
                throw new IOException(service.title() + " was not captured: " + record.get("snapshot_note"));
            }
            service.awaitReply(url(port));
            stop(server, record);
        }

        /** Returns the time from the request to the first reply. */
        long restore(Server server, boolean keepsRunning) throws Exception {
            int port = Service.freePort();
            String spec = new Gson().toJson(spec(port));
            long start = System.nanoTime();
            JsonObject record = post(server, "", spec);
            service.awaitReply(url(port));
            long elapsed = System.nanoTime() - start;

            requireRestored(server.call("GET", path(record)));
            if (!keepsRunning) {
                stop(server, record);
            }
            return elapsed;
        }
    }

    private record Member(Subject subject, int port) {}

    private interface Figures {
        void add(Measure measure, double atoll, double java);
    }

    private Snapshots() {}

    static void measure(List<String> names, Scale scale, Report report) throws Exception {
        List<Service> services = Service.load(names);
        Map<Measure, List<Report.Pair>> rows = new EnumMap<>(Measure.class);
        for (Service service : services) {
            compare(service, scale, (measure, atoll, java) -> rows.computeIfAbsent(measure, key -> new ArrayList<>())
                    .add(new Report.Pair(service.title() + ": " + measure.title, atoll, java)));
        }
        rows.forEach((measure, pairs) -> {
            report.addEach(pairs, measure.unit, "java", measure.goal);
            if (measure == Measure.WARM) {
                report.addMean(pairs, measure.unit, "java", "1/100");
            }
        });
        restart(services, services.size(), scale, report);
    }

    /** As when 200 users have each brought their own. */
    static void measureDistinct(List<String> names, Scale scale, Report report) throws Exception {
        restart(Service.load(names), scale.of(200, 6), scale, report);
    }

    private static void compare(Service service, Scale scale, Figures figures) throws Exception {
        Subject asked = new Subject(service, true), unasked = new Subject(service, false);
        Path saved = Project.newFolder();
        try (Server server = open(saved)) {
            asked.capture(server);
        }
        try (Server warm = open(Project.newFolder())) {
            asked.capture(warm);
            unasked.capture(warm);
            double[] times = Samples.medians(scale.of(9, 1), List.of(() -> onJava(service),
                    () -> onWarmServer(asked, warm), () -> onWarmServer(unasked, warm),
                    () -> onNewServer(asked, saved, false), () -> onNewServer(asked, saved, true)));
            figures.add(Measure.WARM, times[1], times[0]);
            figures.add(Measure.UNASKED, times[2], times[0]);
            figures.add(Measure.NEW, times[3], times[0]);
            figures.add(Measure.UNCACHED, times[4], times[0]);
        }
        long javaBytes;
        try (JavaCopies copies = new JavaCopies()) {
            javaBytes = copies.start(service, List.of(), 0, scale).total();
        }
        figures.add(Measure.ONE_MORE, oneMoreCopy(asked, scale), javaBytes);
        figures.add(Measure.ONE_MORE_UNASKED, oneMoreCopy(unasked, scale), javaBytes);
    }

    private static long onJava(Service service) throws Exception {
        Service.Copy<Processes.Child> copy = service.startOnJava(List.of());
        copy.running().process().destroyForcibly().onExit().join();
        return copy.firstReplyNanos();
    }

    private static long onWarmServer(Subject subject, Server server) throws Exception {
        return (long) Samples.median(3, () -> {
            Thread.sleep(200);
            return subject.restore(server, false);
        });
    }

    private static long oneMoreCopy(Subject subject, Scale scale) throws Exception {
        Path data = Project.newFolder();
        try (Server server = open(data)) {
            subject.capture(server);
            subject.restore(server, true);
            // What the captured run has left is given back late, and must not be credited to the copies.
            Thread.sleep(scale.of(10_000, 0));
            Footprint one = footprint(server, data, scale);
            int further = scale.of(10, 1);
            for (int i = 0; i < further; i++) {
                subject.restore(server, true);
            }
            return footprint(server, data, scale).since(one, further).total();
        }
    }

    private static Footprint footprint(Server server, Path data, Scale scale) throws Exception {
        Density.settle(scale);
        Proc proc = new Proc(server.pid());
        return Footprint.of(List.of(proc), PagingFiles.of(proc, data));
    }

    private static long onNewServer(Subject subject, Path data, boolean isUncached) throws Exception {
        try (Stream<Path> files = Files.list(data.resolve("snapshots"))) {
            for (Path file : isUncached ? files.toList() : List.<Path>of()) {
                PagingFiles.dropFromCache(file);
            }
        }
        try (Server server = open(data)) {
            server.call("GET", "/healthz");
            return subject.restore(server, false);
        }
    }

    /** Times from the start of the server's process until the last of 200 has answered. */
    private static void restart(List<Service> services, int programs, Scale scale, Report report) throws Exception {
        List<Subject> subjects = new ArrayList<>();
        for (int i = 0; i < programs; i++) {
            subjects.add(new Subject(services.get(i % services.size()), true));
        }
        Path data = Project.newFolder();
        List<Member> members = new ArrayList<>();
        try (Server server = open(data)) {
            for (int i = 0; i < scale.of(200, 6); i++) {
                Member member = new Member(subjects.get(i % programs), Service.freePort());
                Map<String, Object> spec = member.subject().spec(member.port());
                spec.put("restart", "always");
                server.put(spec.get("name") + "?wait_ready=120", spec);
                members.add(member);
            }
        }
        double nanos = Samples.median(scale.of(3, 1), () -> {
            long start = System.nanoTime();
            try (Server server = open(data)) {
                for (Member member : members) {
                    member.subject().service().awaitReply(member.subject().url(member.port()));
                }
                long elapsed = System.nanoTime() - start;
                for (JsonElement record : server.call("GET", "/v1/isolates?state=running&spec=false&limit=1000")
                        .getAsJsonArray("items")) {
                    requireRestored(record.getAsJsonObject());
                }
                return elapsed;
            }
        });
        report.note("After a restart, all %d copies of %d snapshots had answered in %.1f s. The goal is 10 s."
                .formatted(members.size(), programs, nanos / 1e9));
    }

    private static Server open(Path data) throws Exception {
        return new Server(data, "--stop-grace", "0s");
    }

    private static JsonObject post(Server server, String query, String spec) throws IOException {
        return JsonParser.parseString(Http.send("POST", server.url() + "/v1/isolates" + query, server.token(), spec))
                .getAsJsonObject();
    }

    private static String path(JsonObject record) {
        return "/v1/isolates/" + record.get("id").getAsString();
    }

    private static void stop(Server server, JsonObject record) throws IOException {
        server.call("DELETE", path(record) + "?grace=0");
    }

    private static void requireRestored(JsonObject record) throws IOException {
        if (!record.get("restored").getAsBoolean()) {
            throw new IOException(record.get("name") + " was not restored: " + record.get("snapshot_note"));
        }
    }
}
