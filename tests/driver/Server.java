package driver;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** An atoll serve of the driver's own, on a free port: a host whose programs are isolates. */
public final class Server implements Host, AutoCloseable {
    /** The whole environment of a program, on every host. */
    static final Map<String, String> ENVIRONMENT = Map.of("LC_ALL", "C.UTF-8", "TZ", "UTC");

    private static final Gson GSON = new Gson();
    private static final int WAIT_SECONDS = 60;

    private final Processes.Child child;
    private final String url;
    private final String token;
    private final long startedAt = System.nanoTime();
    private List<String> modeOptions = List.of();

    public final class Isolate implements Running {
        private final String path;

        private Isolate(JsonObject record) {
            path = "/v1/isolates/" + record.get("id").getAsString();
        }

        public String path() {
            return path;
        }

        @Override
        public String stdout() throws IOException {
            return log("stdout");
        }

        public String stderr() throws IOException {
            return log("stderr");
        }

        /** Kills it, and returns its successor. */
        public Isolate restart() throws IOException {
            return new Isolate(call("POST", path + "/restart?grace=0"));
        }

        @Override
        public Outcome finish() throws IOException {
            JsonObject record;
            do {
                record = call("GET", path + "/wait?timeout=" + WAIT_SECONDS);
            } while (record.get("ended_at").isJsonNull());
            JsonElement status = record.get("exit_code"), reason = record.get("reason");
            return new Outcome(status.isJsonNull() ? null : status.getAsInt(), stdout(),
                    stderr() + (reason.isJsonNull() ? "" : reason.getAsString()));
        }

        @Override
        public void stop() throws IOException {
            call("DELETE", path + "?grace=0");
        }

        private String log(String stream) throws IOException {
            return Http.send("GET", url + path + "/logs?stream=" + stream, token, null);
        }
    }

    public Server() throws IOException, InterruptedException {
        this(Project.newFolder());
    }

    public Server(Path data, String... flags) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Project.ATOLL.toString(), "serve",
                "--listen", "127.0.0.1:0", "--data-dir", data.toString()));
        command.addAll(List.of(flags));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("JAVA_HOME", Project.JDK.toString());
        child = Processes.Child.start(builder);
        url = child.awaitLine("listening on ");
        token = Files.readString(data.resolve("admin.token")).strip();
    }

    /** Gives these VM options to every program from now on. */
    public Server inMode(List<String> options) {
        modeOptions = options;
        return this;
    }

    private boolean keepsHibernating() {
        return modeOptions.contains("-Xgc:hibernate");
    }

    public String url() {
        return url;
    }

    public String token() {
        return token;
    }

    public long pid() {
        return child.process().pid();
    }

    public JsonObject call(String method, String path) throws IOException {
        return parse(Http.send(method, url + path, token, method.equals("POST") ? "" : null));
    }

    /** Declares a program. The target is its name, and perhaps a query. */
    public JsonObject put(String target, Map<String, ?> spec) throws IOException {
        return parse(Http.send("PUT", url + "/v1/isolates/" + target, token, GSON.toJson(spec)));
    }

    /** Without a folder, the isolate gets the one that the server makes for it. */
    @Override
    public Isolate start(Program program, Path cwd) throws IOException {
        return start(program, cwd, Map.of());
    }

    /** The fields replace those of the same name in the program's spec. */
    public Isolate start(Program program, Path cwd, Map<String, ?> fields) throws IOException {
        return new Isolate(parse(Http.send("POST", url + "/v1/isolates", token, spec(program, cwd, fields))));
    }

    @Override
    public long time(Program program, Path cwd) throws IOException {
        return time(program, cwd, Map.of());
    }

    public long time(Program program, Path cwd, Map<String, ?> fields) throws IOException {
        String spec = spec(program, cwd, fields);
        long start = System.nanoTime();
        String answer = Http.send("POST", url + "/v1/isolates?wait=" + WAIT_SECONDS, token, spec);
        long elapsed = System.nanoTime() - start;

        JsonObject record = parse(answer);
        if (record.get("exit_code").toString().equals("0")) {
            return elapsed;
        }
        new Isolate(record).finish().requireSuccess();
        return System.nanoTime() - start;
    }

    /** Stops the server, and fails unless it was still running and ends cleanly. */
    @Override
    public void close() throws IOException {
        try {
            if (keepsHibernating()) {
                requireHibernations();
            }
        } finally {
            child.process().destroy();
            int status = child.process().onExit().join().exitValue();
            if (status != 0) {
                throw new IOException("the server ended with status " + status + "\n" + child.stderr());
            }
        }
    }

    private void requireHibernations() throws IOException {
        JsonObject counts = call("GET", "/v1/server").getAsJsonObject("hibernation");
        long hibernations = counts.get("hibernations").getAsLong();
        System.out.printf("%d hibernations in %.1f s%n", hibernations, (System.nanoTime() - startedAt) / 1e9);
        if (hibernations == 0 || counts.get("failures").getAsLong() != 0) {
            throw new AssertionError("the mode has not worked: " + counts);
        }
    }

    private String spec(Program program, Path cwd, Map<String, ?> fields) {
        JsonObject spec = GSON.toJsonTree(Map.of(
                "classpath", program.classpath(),
                "main_class", program.main(),
                "args", program.args(),
                "vm_options", program.withOptions(modeOptions.toArray(String[]::new)).options(),
                "env", ENVIRONMENT,
                "allow", program.allow().stream().collect(Collectors.toMap(name -> name, name -> true))))
                .getAsJsonObject();
        if (cwd != null) {
            spec.addProperty("cwd", cwd.toString());
        }
        fields.forEach((name, value) -> spec.add(name, GSON.toJsonTree(value)));
        return spec.toString();
    }

    private static JsonObject parse(String json) {
        return JsonParser.parseString(json).getAsJsonObject();
    }
}
