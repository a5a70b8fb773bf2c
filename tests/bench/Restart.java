import com.google.gson.JsonElement;
import driver.Http;
import driver.Project;
import driver.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a client sees when a server with many real services starts again. */
final class Restart {
    private record Member(Service service, Service.Prepared copy) {
        void declare(Server server, String name) throws Exception {
            Map<String, Object> spec = copy.spec();
            spec.put("restart", "always");
            server.put(name + "?wait_ready=600", spec);
            ask();
        }

        void ask() throws Exception {
            service.check(Http.send("GET", copy.url(), null, null));
        }

        /** From the start of the server's process. The request is sent once, when the server is up. */
        long timeFirstReply(Path data) throws Exception {
            long start = System.nanoTime();
            try (Server server = new Server(data, "--stop-grace", "1s")) {
                ask();
                long elapsed = System.nanoTime() - start;
                server.call("GET", "/healthz");
                return elapsed;
            }
        }
    }

    private Restart() {}

    static void measure(List<String> names, Scale scale, Report report) throws Exception {
        List<Service> services = Service.load(names);
        int total = scale.of(200, 6), rounds = scale.of(5, 1);
        Path data = Project.newFolder();
        List<Member> members = new ArrayList<>();
        try (Server server = new Server(data)) {
            for (int i = 0; i < total; i++) {
                Service service = services.get(i % services.size());
                members.add(new Member(service, service.prepare()));
                members.get(i).declare(server, "service-" + i);
            }
        }

        for (Member last : members.subList(total - services.size(), total)) {
            Member only = new Member(last.service(), last.service().prepare());
            Path own = Project.newFolder();
            try (Server server = new Server(own)) {
                only.declare(server, "only");
            }
            long[] alone = new long[rounds], crowded = new long[rounds];
            for (int i = 0; i < rounds; i++) {
                alone[i] = only.timeFirstReply(own);
                crowded[i] = last.timeFirstReply(data);
            }
            report.add("%s, among the last of %d: first reply after a restart".formatted(last.service().title(), total),
                    Report.Unit.NANOSECONDS, Samples.median(crowded), Samples.median(alone), "its start alone", "2");
        }
        report.note("All %d were ready %.1f s after a restart.".formatted(total, timeAll(data, members) / 1e9));
    }

    private static long timeAll(Path data, List<Member> members) throws Exception {
        long start = System.nanoTime();
        try (Server server = new Server(data)) {
            while (countReady(server) < members.size()) {
                Thread.sleep(250);
            }
            long elapsed = System.nanoTime() - start;
            for (Member member : members) {
                member.ask();
            }
            return elapsed;
        }
    }

    private static int countReady(Server server) throws Exception {
        int count = 0;
        for (JsonElement item : server.call("GET", "/v1/isolates?state=running&spec=false&limit=1000").getAsJsonArray("items")) {
            count += item.getAsJsonObject().get("ready").getAsBoolean() ? 1 : 0;
        }
        return count;
    }
}
