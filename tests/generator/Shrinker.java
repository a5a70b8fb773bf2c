import driver.Processes;
import driver.Project;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Takes lines and blocks out of a program for as long as a mode still differs from the interpreter. */
final class Shrinker {
    private static final int SECONDS = 20;

    private final String name;
    private final List<String> options;
    private final Batch batch;
    private List<String> lines;

    Shrinker(long seed, List<String> options) throws IOException {
        this.options = options;
        name = Generator.className(seed);
        lines = Generator.source(seed).lines().toList();
        batch = new Batch(Project.newFolder());
    }

    /** From the end, so that the uses of a variable or method go before it does. */
    String shrink() throws IOException, InterruptedException {
        if (!fails(lines)) {
            throw new IllegalStateException(name + " on its own gives the same result as with -Xint");
        }
        for (int depth = 2; depth <= 8; depth++) {
            sweep(depth);
        }
        sweep(2);
        sweep(1);
        return String.join("\n", lines) + "\n";
    }

    private void sweep(int depth) throws IOException, InterruptedException {
        for (int first = lines.size() - 1; first > 0; first--) {
            String line = lines.get(first);
            if (depthOf(line) != depth || line.strip().startsWith("}") || line.strip().startsWith("return")) {
                continue;
            }
            int last = first;
            while (lines.get(last).endsWith("{") || depthOf(lines.get(last)) > depth) {
                last++;
            }
            List<String> rest = new ArrayList<>(lines);
            rest.subList(first, last + 1).clear();
            if (fails(rest)) {
                lines = rest;
            }
        }
    }

    private static int depthOf(String line) {
        return (line.length() - line.stripLeading().length()) / 4;
    }

    private boolean fails(List<String> candidate) throws IOException, InterruptedException {
        if (!batch.compile(Map.of(name, String.join("\n", candidate)), Writer.nullWriter())) {
            return false;
        }
        Batch.Output expected = batch.run(Processes.ATOLL_RUN, List.of("-Xint"), List.of(name), SECONDS);
        return expected.failure() == null
                && !expected.equals(batch.run(Processes.ATOLL_RUN, options, List.of(name), SECONDS));
    }
}
