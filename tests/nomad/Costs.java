import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import driver.Http;
import driver.Processes;
import driver.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures each kind of job on one node, whose agent's process id is the first argument. */
public class Costs {
    private static final String API = System.getenv("NOMAD_ADDR") + "/v1/";
    private static final Path SHIPPED = Project.TESTS.resolveSibling("deploy/nomad");
    private static final int REQUESTS = 100;

    /** It listens on the 8080 among its arguments. */
    record Program(String title, String jar, List<String> args, String check) {}

    enum Kind {
        JAVA("`java` tasks"),
        TASKS("`atoll java` tasks"),
        PROGRAMS("One task of many programs");

        private final String title;

        Kind(String title) {
            this.title = title;
        }

        String job() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The columns of the table of memory. A JVM is `java` or the server. */
    enum Part { JVM, COMMAND, EXECUTOR, LOGMON, AGENT }

    private final ProcessHandle agent;
    private final Scale scale;
    private final int copies;
    private final List<String> memoryRows = new ArrayList<>();
    private final List<String> timeRows = new ArrayList<>();

    private Costs(ProcessHandle agent, Scale scale) {
        this.agent = agent;
        this.scale = scale;
        copies = scale.of(20, 3);
    }

    public static void main(String[] args) throws Exception {
        Scale scale = new Scale(List.of(args).contains("--quick"));
        Costs costs = new Costs(ProcessHandle.of(Long.parseLong(args[0])).orElseThrow(), scale);
        for (Program program : List.of(
                new Program("A small HTTP server", "/srv/greeter-1.jar", List.of("8080"), "/"),
                new Program("WireMock", "/srv/wiremock.jar",
                        List.of("--port", "8080", "--no-request-journal"), "/__admin/health"))) {
            for (Kind kind : Kind.values()) {
                System.err.println("Measuring " + program.title() + ": " + kind.title);
                costs.measure(program, kind);
            }
        }
        costs.print();
    }

    private void measure(Program program, Kind kind) throws Exception {
        if (kind == Kind.TASKS) {
            Http.send("POST", API + "jobs", null, parse(SHIPPED.resolve("server.nomad.hcl"), "memory=4096"));
        }
        String one = job(program, kind, 1);
        String many = job(program, kind, copies);

        // The first copy also waits for the node's server, so it is not timed.
        Map<Part, Long> first = memory(start(one, program, kind, 1));
        stop(kind.job());
        Started all = start(many, program, kind, copies);
        Map<Part, Long> last = memory(all);
        stop(kind.job());
        double again = Samples.median(scale.of(5, 1), () -> {
            long nanos = start(one, program, kind, 1).nanos();
            stop(kind.job());
            return nanos;
        });
        if (kind == Kind.TASKS) {
            stop("atoll");
        }

        String row = "| " + program.title() + " | " + kind.title + " |";
        timeRows.add(row + String.format(Locale.ROOT, " %.2f s | %.2f s |", again / 1e9, all.nanos() / 1e9));
        for (Part part : Part.values()) {
            row += cell(last.get(part) - first.get(part), copies - 1);
        }
        memoryRows.add(row + cell(sum(last) - sum(first), copies - 1) + cell(sum(last) - last.get(Part.AGENT), 1));
    }

    private void print() throws IOException {
        System.out.printf("%n%s, %d cores; Java %s%n%n", Proc.processor(), Runtime.getRuntime().availableProcessors(),
                Runtime.version());
        System.out.println("| MiB for one more | As | `java` or the server | `atoll java` | Executor | Logmon | Agent | In all"
                + " | All " + copies + ", without the agent |");
        System.out.println("|---|---" + "|--:".repeat(7) + "|");
        memoryRows.forEach(System.out::println);
        System.out.println("\n| From the job to the reply | As | Of one copy | Of all " + copies + " |\n|---|---|--:|--:|");
        timeRows.forEach(System.out::println);
    }

    // ---- Jobs ----

    private static String job(Program program, Kind kind, int count) throws Exception {
        String jar = "jar=" + program.jar();
        String args = program.args().stream().collect(Collectors.joining("\", \"", "args=[\"", "\"]"));
        String check = "check=" + program.check();
        String keys = "{jar = \"%s\", args = \"%s\", ready_port = 8080, ready_path = \"%s\"}"
                .formatted(program.jar(), String.join(" ", program.args()), program.check());
        return switch (kind) {
            case JAVA -> parse(Project.TESTS.resolve("nomad/java.nomad.hcl"), jar, args, check, "count=" + count,
                    "java=" + Project.JDK_BIN.resolve("java"));
            case TASKS -> parse(SHIPPED.resolve("service.nomad.hcl"), jar, args, check, "count=" + count,
                    "name=" + kind.job());
            case PROGRAMS -> parse(SHIPPED.resolve("programs.nomad.hcl"), "memory=4096", IntStream.range(0, count)
                    .mapToObj(i -> "copy-" + i + " = " + keys).collect(Collectors.joining(", ", "programs={", "}")));
        };
    }

    private static String parse(Path file, String... variables) throws Exception {
        List<String> command = new ArrayList<>(List.of("nomad", "job", "run", "-output"));
        for (String variable : variables) {
            command.add("-var=" + variable);
        }
        command.add(file.toString());
        return Processes.Child.start(new ProcessBuilder(command)).finish().requireSuccess().stdout();
    }

    record Started(List<String> urls, long nanos) {}

    /** Submits the job, and waits until every copy has replied. */
    private static Started start(String job, Program program, Kind kind, int count) throws Exception {
        List<String> urls = new ArrayList<>();
        long start = System.nanoTime();
        Http.send("POST", API + "jobs", null, job);
        await(10, () -> {
            urls.clear();
            for (JsonElement allocation : get("allocations?resources=true&task_states=false&filter=JobID%3D%3D" + kind.job()
                    + "%20and%20DesiredStatus%3D%3Drun").getAsJsonArray()) {
                JsonArray ports = allocation.getAsJsonObject().getAsJsonObject("AllocatedResources")
                        .getAsJsonObject("Shared").getAsJsonArray("Ports");
                for (JsonElement element : ports) {
                    JsonObject port = element.getAsJsonObject();
                    urls.add("http://" + port.get("HostIP").getAsString() + ":" + port.get("Value") + program.check());
                }
            }
            return urls.size() == count;
        });
        for (String url : urls) {
            await(10, () -> replies(url));
        }
        return new Started(urls, System.nanoTime() - start);
    }

    private static boolean replies(String url) {
        try {
            return !Http.send("GET", url, null, null).isEmpty();
        } catch (IOException notYet) {
            return false;
        }
    }

    /** Waits until its tasks have gone. A purge would not do: the client may miss it. */
    private void stop(String job) throws Exception {
        Http.send("DELETE", API + "job/" + job + "?no_shutdown_delay=true", null, null);
        long servers = job.equals(Kind.TASKS.job()) ? 1 : 0;
        await(200, () -> agent.descendants().filter(process -> part(process) == Part.EXECUTOR).count() == servers);
        Thread.sleep(1000);
    }

    private static JsonElement get(String path) throws IOException {
        return JsonParser.parseString(Http.send("GET", API + path, null, null));
    }

    private static void await(long pauseMillis, Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        while (!condition.call()) {
            if (System.nanoTime() - start > TimeUnit.MINUTES.toNanos(10)) {
                throw new IOException("the cluster has not settled");
            }
            Thread.sleep(pauseMillis);
        }
    }

    // ---- Memory ----

    /** Soon after each copy has had requests, so that none is hibernated. */
    private Map<Part, Long> memory(Started started) throws Exception {
        for (int i = 0; i < scale.of(REQUESTS, 2); i++) {
            for (String url : started.urls()) {
                Http.send("GET", url, null, null);
            }
        }
        TimeUnit.SECONDS.sleep(scale.of(5, 0));

        Map<Part, Long> bytes = new EnumMap<>(Part.class);
        for (Part part : Part.values()) {
            bytes.put(part, part == Part.AGENT ? new Proc(agent.pid()).pss() : 0);
        }
        for (ProcessHandle process : agent.descendants().toList()) {
            bytes.merge(part(process), new Proc(process.pid()).pss(), Long::sum);
        }
        return bytes;
    }

    private static Part part(ProcessHandle process) {
        String[] words = process.info().arguments().orElse(new String[0]);
        return switch (words.length > 0 ? words[0] : "") {
            case "executor" -> Part.EXECUTOR;
            case "logmon" -> Part.LOGMON;
            case "java" -> Part.COMMAND;
            default -> Part.JVM;
        };
    }

    private static long sum(Map<Part, Long> bytes) {
        return bytes.values().stream().mapToLong(Long::longValue).sum();
    }

    private static String cell(long bytes, int divisor) {
        return String.format(Locale.ROOT, " %,.1f |", (double) bytes / divisor / (1 << 20));
    }
}
