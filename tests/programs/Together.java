import com.google.gson.JsonObject;
import driver.Http;
import driver.Job;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Together JOB,... [VM_OPTION...]: the jobs and two web servers run at once in one process, and are
 * collected and unloaded without disturbing each other. Their class timings outlive them, and the
 * server too.
 */
public class Together {
    record Run(Job job, Result expected, Path folder) {}

    public static void main(String[] args) throws Exception {
        List<Run> runs = new ArrayList<>();
        for (String name : args[0].split(",")) {
            Job job = Job.load(name);
            runs.add(new Run(job, Result.onJava(job), job.newFolder()));
        }

        Path data = Project.newFolder();
        Map<String, JsonObject> timings = new HashMap<>();
        try (Server server = new Server(data).inMode(List.of(args).subList(1, args.length))) {
            for (Server.Isolate isolate : host(server, runs)) {
                String path = isolate.path() + "/classes?limit=10000";
                JsonObject classes = server.call("GET", path);
                Result.check(classes.get("total").getAsInt() > 100, "too few records at " + path);
                timings.put(path, classes);
            }
        }
        try (Server restarted = new Server(data)) {
            for (String path : timings.keySet()) {
                Result.check(restarted.call("GET", path).equals(timings.get(path)), "a restart changed " + path);
            }
        }
    }

    /** Returns the isolates, all unloaded. */
    static List<Server.Isolate> host(Server server, List<Run> runs) throws Exception {
        Server.Isolate first = server.start(Program.app("Counter"), null);
        Server.Isolate second = server.start(Program.app("Counter"), null);
        int firstPort = Integer.parseInt(first.awaitLine("listening on "));
        int secondPort = Integer.parseInt(second.awaitLine("listening on "));

        List<Server.Isolate> isolates = new ArrayList<>();
        for (Run run : runs) {
            Server.Isolate isolate = server.start(run.job().program(), run.folder());
            isolates.add(isolate);
            collect(server, isolate);
        }
        expectCounts(firstPort, 1, 2, 3);
        expectCounts(secondPort, 1);
        collect(server, first);
        expectCounts(firstPort, 4);
        first.stop();
        expectCounts(secondPort, 2);

        for (int i = 0; i < runs.size(); i++) {
            Result.of(isolates.get(i), runs.get(i).folder()).requireSameAs(runs.get(i).expected());
            isolates.get(i).stop();
        }
        expectCounts(secondPort, 3);
        second.stop();
        isolates.addAll(List.of(first, second));
        return isolates;
    }

    /** Collects an isolate once it runs. A short job may be over before that can be done. */
    static void collect(Server server, Server.Isolate isolate) throws Exception {
        while (state(server, isolate).equals("starting")) {
            Thread.sleep(1);
        }
        try {
            JsonObject result = server.call("POST", isolate.path() + "/gc");
            Result.check(result.get("heap_after_bytes").getAsLong() <= result.get("heap_before_bytes").getAsLong(),
                    "a collection grew the heap: " + result);
        } catch (java.io.IOException refusal) {
            Result.check(refusal.getMessage().contains(": 409 "), refusal.toString());
        }
    }

    static String state(Server server, Server.Isolate isolate) throws Exception {
        return server.call("GET", isolate.path()).get("state").getAsString();
    }

    static void expectCounts(int port, int... counts) throws Exception {
        for (int expected : counts) {
            int actual = Http.count(port);
            Result.check(actual == expected, "port " + port + " counts " + actual + ", not " + expected);
        }
    }
}
