import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.eclipse.equinox.launcher.Main;

/** Starts Eclipse's language server on pipes, and asks it what an editor would. */
public class LanguageServer {
    static final PrintStream OUT = System.out;
    static final Path PROJECT = Path.of("project").toAbsolutePath();
    static final Path FILE = PROJECT.resolve("src/harbour/Port.java");
    static final String DOCUMENT = "textDocument: {uri: '" + FILE.toUri() + "'}";

    static InputStream answers;
    static OutputStream requests;
    static int lastId;

    public static void main(String[] args) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {
            thrown.printStackTrace(OUT);
            System.exit(1);
        });
        start();
        ask("initialize", """
                rootUri: '%s', capabilities: {},
                initializationOptions: {triggerFiles: ['%s'], settings: {java: {
                    import: {maven: {enabled: false}, gradle: {enabled: false}}}}}
                """.formatted(PROJECT.toUri(), FILE.toUri()));
        send("method: initialized, params: {}");
        await(message -> message.toString().contains("ServiceReady"));

        send("method: 'textDocument/didOpen', params: {textDocument: {uri: '%s', languageId: java, version: 1, text: %s}}"
                .formatted(FILE.toUri(), new JsonPrimitive(Files.readString(FILE))));
        JsonObject report = await(message -> message.toString().matches(".*publishDiagnostics.*Port.java.*mismatch.*"));
        OUT.println(sorted(report.getAsJsonObject("params").get("diagnostics"), "message"));

        String atFee = DOCUMENT + ", position: {line: 8, character: 62}";
        for (String method : List.of("hover", "definition")) {
            // The project's name has a hash of its path.
            OUT.println(ask("textDocument/" + method, atFee).toString().replaceAll("project_\\w+", "project"));
        }
        OUT.println(sorted(ask("textDocument/references", atFee + ", context: {includeDeclaration: true}"), "range"));
        OUT.println(ask("textDocument/rename", atFee + ", newName: dues"));
        OUT.println(ask("textDocument/documentSymbol", DOCUMENT));
        OUT.println(ask("textDocument/formatting", DOCUMENT + ", options: {tabSize: 2, insertSpaces: true}"));
        OUT.println(ask("textDocument/semanticTokens/full", DOCUMENT).getAsJsonObject().get("data"));
        JsonElement completions = ask("textDocument/completion", DOCUMENT + ", position: {line: 8, character: 37}");
        OUT.println(sorted(completions.getAsJsonObject().get("items"), "label"));
        OUT.println(sorted(ask("workspace/symbol", "query: Ferry"), "name"));
        ask("shutdown", "");
        System.exit(0);
    }

    /** The server takes over the standard streams that it finds. */
    static void start() throws IOException {
        Pipe toServer = Pipe.open();
        Pipe fromServer = Pipe.open();
        System.setIn(Channels.newInputStream(toServer.source()));
        System.setOut(new PrintStream(Channels.newOutputStream(fromServer.sink())));
        requests = Channels.newOutputStream(toServer.sink());
        answers = new BufferedInputStream(Channels.newInputStream(fromServer.source()));
        String[] arguments = {"-configuration", Path.of("configuration").toAbsolutePath().toString(),
            "-data", Path.of("workspace").toAbsolutePath().toString()};
        new Thread(() -> System.exit(1 | new Main().run(arguments))).start();
    }

    static TreeSet<String> sorted(JsonElement array, String key) {
        TreeSet<String> values = new TreeSet<>();
        array.getAsJsonArray().forEach(element -> values.add(element.getAsJsonObject().get(key).toString()));
        return values;
    }

    /** The members are in Gson's lenient syntax. */
    static void send(String members) throws IOException {
        byte[] body = JsonParser.parseString("{jsonrpc: '2.0', " + members + "}").toString()
                .getBytes(StandardCharsets.UTF_8);
        requests.write(("Content-Length: " + body.length + "\r\n\r\n").getBytes(StandardCharsets.UTF_8));
        requests.write(body);
    }

    static JsonElement ask(String method, String parameters) throws IOException {
        int id = ++lastId;
        send("id: %d, method: '%s', params: {%s}".formatted(id, method, parameters));
        JsonObject answer = await(message -> !message.has("method") && message.get("id").getAsInt() == id);
        if (answer.has("error")) {
            throw new IllegalStateException(answer.toString());
        }
        return answer.get("result");
    }

    static JsonObject await(Predicate<JsonObject> wanted) throws IOException {
        while (true) {
            StringBuilder head = new StringBuilder();
            while (head.indexOf("\r\n\r\n") < 0) {
                head.append((char) answers.readNBytes(1)[0]);
            }
            byte[] body = answers.readNBytes(Integer.parseInt(head.toString().replaceAll("\\D", "")));
            String text = new String(body, StandardCharsets.UTF_8);
            System.err.println(text);
            JsonObject message = JsonParser.parseString(text).getAsJsonObject();
            if (wanted.test(message)) {
                return message;
            }
        }
    }
}
