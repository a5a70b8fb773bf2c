import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import driver.Job;
import driver.Program;
import driver.Project;
import driver.Server;
import java.util.List;
import java.util.Map;

/** How well a start is explained, and what the records and the profile that explain it cost. */
final class Starts {
    private static final List<String> OFF = List.of("-Xrecords:off");
    private static final String GOAL = "1.03";

    private Starts() {}

    static void planted(Scale scale, Report report) throws Exception {
        try (Server server = new Server()) {
            for (String where : List.of("main", "join")) {
                Server.Isolate isolate = server.start(Program.app("Planted", where, "200"), Project.newFolder());
                while (server.call("GET", isolate.path()).get("ready_ns").isJsonNull()) {
                    Thread.sleep(50);
                }
                JsonObject start = server.call("GET", isolate.path() + "/startup");
                for (String line : isolate.stdout().split("\n")) {
                    String method = "Planted." + line.split(" ")[0];
                    report.add("%s in %s".formatted(method, where.equals("main") ? "main" : "another thread"),
                            Report.Unit.NANOSECONDS, timeOf(start, method), Long.parseLong(line.split(" ")[1]),
                            "the program's own clock", "0.9 to 1.1");
                }
                isolate.stop();
            }
        }
    }

    private static long timeOf(JsonObject start, String name) {
        long nanos = 0;
        for (JsonElement each : start.getAsJsonArray("causes")) {
            JsonElement named = each.getAsJsonObject().get("name");
            if (!named.isJsonNull() && named.getAsString().equals(name)) {
                nanos += each.getAsJsonObject().get("ns").getAsLong();
            }
        }
        return nanos;
    }

    static void jobs(Scale scale, Report report) throws Exception {
        Job job = Job.load("ecj");
        Program off = job.program().withOptions(OFF.toArray(String[]::new));
        try (Server server = new Server()) {
            List<Samples.Trial> trials = List.of(
                    () -> server.time(job.program(), job.newFolder()), () -> server.time(off, job.newFolder()));
            Samples.medians(scale.of(30, 1), trials);
            addCost(report, "ecj's short job", Samples.medians(scale.of(300, 1), trials));
        }
    }

    static void services(List<String> names, Scale scale, Report report) throws Exception {
        for (Service service : Service.load(names)) {
            try (Server server = new Server()) {
                Service.Copy<Server.Isolate> first = service.startOn(server, Map.of());
                JsonObject start = server.call("GET", first.running().path() + "/startup");
                report.add(service.title() + ", explained", Report.Unit.NANOSECONDS,
                        start.get("explained_ns").getAsLong(), start.get("total_ns").getAsLong(),
                        "its time to ready", "0.95");
                first.running().stop();

                List<Samples.Trial> warm = List.of(
                        () -> timeToReady(server, service, List.of()), () -> timeToReady(server, service, OFF));
                Samples.medians(scale.of(5, 1), warm);
                addCost(report, service.title() + " on a warm server", Samples.medians(scale.of(40, 1), warm));
            }
            addCost(report, service.title() + " on a new server", Samples.medians(scale.of(20, 1),
                    List.of(() -> firstTimeToReady(service, List.of()), () -> firstTimeToReady(service, OFF))));
        }
    }

    private static long firstTimeToReady(Service service, List<String> options) throws Exception {
        try (Server server = new Server()) {
            return timeToReady(server, service, options);
        }
    }

    /** Lets the server store this run's history before the next begins. */
    private static long timeToReady(Server server, Service service, List<String> options) throws Exception {
        Server.Isolate isolate = service.startOn(server, options, Map.of()).running();
        long nanos = server.call("GET", isolate.path()).get("ready_ns").getAsLong();
        isolate.stop();
        server.call("POST", "/v1/server/sync");
        return nanos;
    }

    private static void addCost(Report report, String what, double[] times) {
        report.add(what + ", with records and a profile", Report.Unit.NANOSECONDS, times[0], times[1], OFF.get(0), GOAL);
    }
}
