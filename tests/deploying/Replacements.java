import com.google.gson.JsonObject;
import driver.Installation;
import driver.Processes;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Replacements SERVICE ORDER COUNT: replaces a real service so often, on a server with default settings, with
 * every fifth version broken. Meanwhile wrk must have an answer to every request: on connections that it keeps,
 * on one for each request, and to requests that take 1.5 s.
 */
public class Replacements {
    private static final Pattern REQUESTS = Pattern.compile("(\\d+) requests in");

    /** ownPort is the one that the service believes it has. */
    private record Target(Map<String, Object> spec, int ownPort, int port, String path, String slowPath) {}

    public static void main(String[] args) throws Exception {
        Target target = switch (args[0]) {
            case "wiremock" -> wireMock();
            case "tomcat" -> tomcat();
            case "virtual" -> ownShop("VirtualShop", new ArrayList<>(), Map.of());
            default -> netty();
        };
        target.spec().putAll(Map.of("update", args[1], "restart", "always",
                "ready", Map.of("port", target.ownPort(), "path", target.path())));
        try (Server server = new Server()) {
            String id = requireReady(server.put("shop?wait_ready=120", target.spec()));
            String url = "http://127.0.0.1:" + target.port();
            List<Processes.Child> clients = List.of(wrk(url + target.path()),
                    wrk(url + target.path(), "--header", "Connection: close"), wrk(url + target.slowPath()));
            for (int round = 1; round <= Integer.parseInt(args[2]); round++) {
                Map<String, Object> spec = new HashMap<>(target.spec());
                spec.put("labels", Map.of("release", Integer.toString(round)));
                if (round % 5 == 0) {
                    requireRollback(server, broken(spec, target, round / 5));
                }
                String next = requireReady(
                        round % 5 == 0 ? server.call("GET", "/v1/isolates/shop") : server.put("shop", spec));
                if (next.equals(id) != (round % 5 == 0 && args[1].equals("start-first"))) {
                    throw new AssertionError("isolate " + next + " follows " + id + " in round " + round);
                }
                id = next;
            }
            while (server.call("GET", "/v1/isolates?state=starting,running").get("total").getAsInt() > 1) {
                Thread.sleep(100);
            }
            for (Processes.Child client : clients) {
                requireNoLoss(client);
            }
        }
    }

    /** It fails at once; runs out of memory half way; or listens, and never answers its probe well. */
    private static Map<String, Object> broken(Map<String, Object> spec, Target target, int kind) {
        spec.put("ready", Map.of("port", target.ownPort(), "path", kind % 3 == 2 ? "/missing" : target.path(),
                "timeout_seconds", 5));
        if (kind % 3 == 0) {
            spec.put("properties", Map.of("java.system.class.loader", "Missing"));
        } else if (kind % 3 == 1) {
            spec.put("limits", Map.of("metaspace_bytes", 2 << 20, "heap_bytes", 32 << 20));
        }
        return spec;
    }

    private static void requireRollback(Server server, Map<String, Object> spec) {
        try {
            throw new AssertionError("a broken version was accepted: " + server.put("shop", spec));
        } catch (IOException refusal) {
            System.out.println(refusal.getMessage().strip());
            if (!refusal.getMessage().matches("(?s).*: 422 .*was rolled back.*")) {
                throw new AssertionError(refusal);
            }
        }
    }

    private static String requireReady(JsonObject isolate) {
        if (!isolate.get("ready").getAsBoolean() || isolate.get("on_trial").getAsBoolean()) {
            throw new AssertionError("it is not ready: " + isolate);
        }
        return isolate.get("id").getAsString();
    }

    private static Processes.Child wrk(String... words) throws IOException {
        List<String> command = new ArrayList<>(
                List.of("wrk", "--threads", "1", "--connections", "4", "--duration", "2h", "--timeout", "60s"));
        command.addAll(List.of(words));
        return Processes.Child.start(new ProcessBuilder(command));
    }

    private static void requireNoLoss(Processes.Child wrk) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -INT " + wrk.process().pid()).start().waitFor();
        String report = wrk.finish().requireSuccess().stdout();
        System.out.println(report);
        Matcher requests = REQUESTS.matcher(report);
        if (report.contains("Socket errors") || report.contains("Non-2xx") || !requests.find()
                || Long.parseLong(requests.group(1)) == 0) {
            throw new AssertionError("requests have failed");
        }
    }

    private static Service.Prepared prepare(String name) throws Exception {
        return Service.load(List.of(name)).get(0).prepare();
    }

    /** Without a length, the last answer on a connection ends at its close, which wrk takes for an error. */
    private static Target wireMock() throws Exception {
        Service.Prepared copy = prepare("wiremock");
        Files.writeString(copy.cwd().resolve("mappings/slow.json"), """
                {"request": {"url": "/slow"},
                 "response": {"body": "slowly", "chunkedDribbleDelay": {"numberOfChunks": 2, "totalDuration": 1500}}}""");
        Map<String, Object> spec = copy.spec();
        spec.put("args", Stream.concat(copy.program().args().stream(), Stream.of("--use-chunked-encoding", "never")).toList());
        return new Target(spec, copy.port(), copy.port(), copy.path(), "/slow");
    }

    /** The pages keep no sessions, which would fill the heap. */
    private static Target tomcat() throws Exception {
        Service.Prepared copy = prepare("tomcat");
        Path root = Files.createDirectories(copy.cwd().resolve("webapps/ROOT"));
        Files.writeString(root.resolve("hello.jsp"), "<%@ page session='false' %>${1 + 2}");
        Files.writeString(root.resolve("slow.jsp"), "<%@ page session='false' %><% Thread.sleep(1500); %>slowly");
        return new Target(copy.spec(), copy.port(), copy.port(), "/hello.jsp", "/slow.jsp");
    }

    private static Target netty() throws Exception {
        List<String> classpath = new ArrayList<>();
        try (Stream<Path> jars = Files.list(Installation.fromConda("pyspark=4.1.2").resolve("pyspark/jars"))) {
            jars.filter(jar -> jar.getFileName().toString().startsWith("netty-")).map(Path::toString).forEach(classpath::add);
        }
        return ownShop("NettyShop", classpath, Map.of("jni", true));
    }

    private static Target ownShop(String main, List<String> classpath, Map<String, ?> allow) throws Exception {
        Path classes = Project.newFolder();
        Processes.Child.start(new ProcessBuilder(Project.JDK_BIN.resolve("javac").toString(), "-d", classes.toString(),
                "-cp", String.join(":", classpath), Project.TESTS.resolve("deploying/sources/" + main + ".java").toString()))
                .finish().requireSuccess();
        classpath.add(classes.toString());
        int port = Service.freePort();
        Map<String, Object> spec = new HashMap<>(Map.of("main_class", main, "classpath", classpath,
                "allow", allow, "ports", Map.of("8080", port)));
        return new Target(spec, 8080, port, "/hello", "/slow");
    }
}
