import com.google.gson.JsonNull;
import driver.Host;
import driver.Http;
import driver.Installation;
import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.io.Reader;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A real HTTP service, which a file services/NAME.properties defines with these keys:
 *
 * <pre>
 * title            Its name in the report
 * install          A shell command that fills $INSTALLED, a folder that later runs reuse
 * prepare          A shell command that fills $DIR, the working directory of one copy
 * jar              What to run, or else main and classpath
 * options, args    Split at spaces. The service must listen on 127.0.0.1:$PORT, and call no other host
 * path, reply      What to ask for, and a regular expression that the whole body must match
 * </pre>
 *
 * $SERVICES is the folder of the definitions.
 */
final class Service {
    private static final Path DEFINITIONS = Project.TESTS.resolve("bench/services");
    private static final String SUFFIX = ".properties";
    private static final long START_NANOS = TimeUnit.MINUTES.toNanos(2);
    private static final Set<Integer> GIVEN_PORTS = ConcurrentHashMap.newKeySet();

    /** A service is warm after so many runs in a row that gain less than this. */
    private static final int LEVEL_RUNS = 2;
    private static final double LEAST_GAIN = 1.05;

    private final Properties keys = new Properties();
    private final Path installed;
    private final Pattern reply;

    /** One that has answered. */
    record Copy<R extends Host.Running>(Service service, R running, String url, long firstReplyNanos) {
        /** Fails unless every reply is right. */
        void ask(int times) throws IOException {
            for (int i = 0; i < times; i++) {
                service.check(Http.send("GET", url, null, null));
            }
        }

        /** The best rate under wrk, in runs that are repeated until they stop gaining, or for a minute. */
        double requestRate(Scale scale) throws Exception {
            return requestRate(LEVEL_RUNS, scale);
        }

        /** Takes the whole minute. On few cores, java's rate can stay level for long while C2 works. */
        double patientRequestRate(Scale scale) throws Exception {
            return requestRate(Integer.MAX_VALUE, scale);
        }

        private double requestRate(int levelRuns, Scale scale) throws Exception {
            List<String> headers = session();
            Api.runWrk(url, headers, scale.of(5, 1));
            double best = 0;
            for (int run = 0, level = 0; run < scale.of(11, 1) && level < levelRuns; run++) {
                double rate = Api.rate(Api.runWrk(url, headers, scale.of(5, 1)));
                level = rate > best * LEAST_GAIN ? 0 : level + 1;
                best = Math.max(best, rate);
            }
            ask(1);
            return best;
        }

        /** The headers that keep to one session, since a new one for each request would fill the heap. */
        private List<String> session() throws IOException {
            HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection(Proxy.NO_PROXY);
            String cookie = connection.getHeaderField("Set-Cookie");
            connection.disconnect();
            return cookie == null ? List.of() : List.of("Cookie: " + cookie.split(";")[0]);
        }
    }

    private interface Launcher<R> {
        R launch(Program program, List<String> jar, Path cwd) throws IOException;
    }

    private Service(String name) throws IOException, InterruptedException {
        try (Reader in = Files.newBufferedReader(DEFINITIONS.resolve(name + SUFFIX))) {
            keys.load(in);
        }
        reply = Pattern.compile(keys.getProperty("reply"), Pattern.DOTALL);
        installed = Installation.of(name, keys.getProperty("install"));
    }

    static List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(DEFINITIONS)) {
            return files.map(file -> file.getFileName().toString()).filter(file -> file.endsWith(SUFFIX))
                    .map(file -> file.substring(0, file.length() - SUFFIX.length())).sorted().toList();
        }
    }

    /** Installs those that are missing. */
    static List<Service> load(List<String> names) throws Exception {
        List<Service> services = new ArrayList<>();
        for (String name : names) {
            services.add(new Service(name));
        }
        return services;
    }

    String title() {
        return keys.getProperty("title");
    }

    Copy<Processes.Child> startOnJava(List<String> flags) throws Exception {
        return start((program, jar, cwd) -> {
            List<String> args = Stream.concat(jar.stream(), program.args().stream()).toList();
            Program launched = jar.isEmpty() ? program : new Program(jar, "-jar", args, program.options(), List.of());
            return Processes.JAVA.start(launched.withOptions(flags.toArray(String[]::new)), cwd);
        });
    }

    Copy<Server.Isolate> startOn(Server server, Map<String, ?> fields) throws Exception {
        return startOn(server, List.of(), fields);
    }

    /** The options and fields are added to its spec. */
    Copy<Server.Isolate> startOn(Server server, List<String> options, Map<String, ?> fields) throws Exception {
        return start((program, jar, cwd) -> {
            Map<String, Object> all = new HashMap<>(fields);
            if (!jar.isEmpty()) {
                all.putAll(Map.of("jar", jar.get(0), "main_class", JsonNull.INSTANCE, "classpath", JsonNull.INSTANCE));
            }
            return server.start(program.withOptions(options.toArray(String[]::new)), cwd, all);
        });
    }

    /** A copy that has its folder and port, and has not been started. */
    record Prepared(Program program, List<String> jar, Path cwd, int port, String path) {
        String url() {
            return "http://127.0.0.1:" + port + path;
        }

        Map<String, Object> spec() {
            Map<String, Object> spec = new HashMap<>(
                    Map.of("cwd", cwd.toString(), "args", program.args(), "vm_options", program.options()));
            spec.putAll(jar.isEmpty() ? Map.of("main_class", program.main(), "classpath", program.classpath())
                                      : Map.of("jar", jar.get(0)));
            return spec;
        }
    }

    Prepared prepare() throws Exception {
        Path cwd = Project.newFolder();
        int port = freePort();
        Map<String, String> variables =
                Map.of("PORT", Integer.toString(port), "DIR", cwd.toString(), "INSTALLED", installed.toString());
        prepare(cwd, variables);
        Program program = new Program(words("classpath", variables), keys.getProperty("main", ""),
                words("args", variables), words("options", variables), List.of());
        return new Prepared(program, words("jar", variables), cwd, port, keys.getProperty("path"));
    }

    private <R extends Host.Running> Copy<R> start(Launcher<R> launcher) throws Exception {
        Prepared copy = prepare();
        String url = copy.url();

        long start = System.nanoTime();
        R running = launcher.launch(copy.program(), copy.jar(), copy.cwd());
        try {
            awaitReply(url, TimeUnit.MILLISECONDS.toNanos(5));
        } catch (ConnectException never) {
            running.stop();
            throw new IOException(title() + " never listened: " + running.finish(), never);
        }
        return new Copy<>(this, running, url, System.nanoTime() - start);
    }

    /** For a start that takes milliseconds. */
    void awaitReply(String url) throws IOException {
        awaitReply(url, TimeUnit.MICROSECONDS.toNanos(500));
    }

    private void awaitReply(String url, long pauseNanos) throws IOException {
        for (long start = System.nanoTime(); ; LockSupport.parkNanos(pauseNanos)) {
            try {
                check(Http.send("GET", url, null, null));
                return;
            } catch (ConnectException notYet) {
                if (System.nanoTime() - start > START_NANOS) {
                    throw notYet;
                }
            }
        }
    }

    void check(String body) throws IOException {
        if (!reply.matcher(body).matches()) {
            throw new IOException(title() + " gave a wrong reply:\n" + body);
        }
    }

    /** Never the same twice, as a copy that is still starting has not bound its own. */
    static int freePort() throws IOException {
        while (true) {
            try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (GIVEN_PORTS.add(probe.getLocalPort())) {
                    return probe.getLocalPort();
                }
            }
        }
    }

    private List<String> words(String key, Map<String, String> variables) {
        List<String> words = new ArrayList<>(
                Stream.of(keys.getProperty(key, "").split("\\s+")).filter(word -> !word.isEmpty()).toList());
        variables.forEach((name, value) -> words.replaceAll(word -> word.replace("$" + name, value)));
        return words;
    }

    private void prepare(Path cwd, Map<String, String> variables) throws Exception {
        ProcessBuilder shell = new ProcessBuilder("sh", "-ec", keys.getProperty("prepare")).directory(cwd.toFile());
        shell.environment().putAll(variables);
        shell.environment().put("SERVICES", DEFINITIONS.toString());
        shell.environment().put("PATH", Project.JDK_BIN + ":" + System.getenv("PATH"));
        Processes.Child.start(shell).finish().requireSuccess();
    }
}
