import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Starts OpenSearch as its script does, fills an index over HTTP, and searches it. */
public class SearchNode {
    static final PrintStream OUT = System.out;
    static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final List<String> WORDS = List.of("reef", "lagoon", "tides", "coral", "sailing", "harbours", "island", "wind");

    static String root;

    public static void main(String[] args) throws Exception {
        Method stop = method("Bootstrap", "stop");
        method("OpenSearch", "main", String[].class).invoke(null, (Object) args);
        try {
            root = "http://" + Files.readAllLines(Path.of("logs/http.ports")).get(0);
            work();
        } finally {
            stop.invoke(null);
        }
    }

    static Method method(String className, String name, Class<?>... parameters) throws Exception {
        Method method = Class.forName("org.opensearch.bootstrap." + className).getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method;
    }

    static void work() throws Exception {
        call("PUT", "/logs", """
                {'settings': {'number_of_shards': 2, 'number_of_replicas': 0}, 'mappings': {'properties': {
                 'text': {'type': 'text', 'analyzer': 'english'}, 'kind': {'type': 'keyword'},
                 'depth': {'type': 'integer'}, 'at': {'type': 'date'}, 'place': {'type': 'geo_point'}}}}""");
        Random random = new Random(1);
        for (int batch = 0; batch < 5; batch++) {
            StringBuilder lines = new StringBuilder();
            for (int id = batch * 1000; id < (batch + 1) * 1000; id++) {
                List<String> words = random.ints(6, 0, WORDS.size()).mapToObj(WORDS::get).toList();
                lines.append("{'index': {'_id': %d}}\n{'text': '%s', 'kind': '%s', 'depth': %d, 'at': %d, 'place': [%d, %d]}\n"
                        .formatted(id, String.join(" ", words), words.get(0), id, id * 3_600_000L,
                                random.nextInt(90), random.nextInt(90)));
            }
            call("POST", "/logs/_bulk?refresh=true&filter_path=errors", lines.toString());
        }
        call("POST", "/logs/_update_by_query?refresh=true&filter_path=updated",
                "{'query': {'term': {'kind': 'reef'}}, 'script': 'ctx._source.depth += 10000'}");
        call("POST", "/logs/_delete_by_query?refresh=true&filter_path=deleted", "{'query': {'term': {'kind': 'wind'}}}");
        call("POST", "/logs/_forcemerge?max_num_segments=1", "");
        call("POST", "/logs/_flush", "");
        call("POST", "/logs/_refresh", "");
        search("'query': {'match_phrase': {'text': 'sail harbour tide'}}, 'sort': 'depth', 'size': 3, 'highlight': {'fields': {'text': {}}}");
        search("'query': {'geo_distance': {'distance': '300km', 'place': [20, 20]}}, 'sort': 'depth', 'size': 2");
        search("""
                'size': 0, 'aggs': {
                 'kinds': {'terms': {'field': 'kind'}, 'aggs': {'depths': {'stats': {'field': 'depth'}}}},
                 'months': {'date_histogram': {'field': 'at', 'calendar_interval': 'month'}},
                 'odd': {'sum': {'script': 'doc.depth.value % 7'}}}""");
    }

    static void search(String members) throws Exception {
        call("POST", "/logs/_search?filter_path=hits,aggregations", "{" + members + "}");
    }

    /** OpenSearch's agent lets no code of ours connect, so the client's own threads do. */
    static void call(String method, String path, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(root + path)).header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"'))).build();
        HttpResponse<String> response = CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).get();
        if (response.statusCode() != 200) {
            throw new IllegalStateException(response.body());
        }
        OUT.println(path + " " + response.body());
    }
}
