import driver.Processes;
import driver.Project;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** tests/generator/fuzz: compares random programs on Atoll and on java. See docs/testing.md. */
public final class Fuzz {
    private static final int BATCH_SIZE = 250;
    private static final int BATCH_SECONDS = 300;
    private static final int MAX_FAILURES = 10;

    /** The simplest of java's compilers is the cheaper oracle, and it keeps every stack trace. */
    static final List<String> ORACLE_OPTIONS = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
            "-XX:CompileThresholdScaling=4");

    private int failures;

    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> words = List.of(args);
        if (args.length == 2 && args[0].equals("show")) {
            System.out.print(Generator.source(Long.parseLong(args[1])));
        } else if (args.length == 3 && args[0].equals("shrink")) {
            System.out.print(new Shrinker(Long.parseLong(args[1]), optionsOf(args[2])).shrink());
        } else if (args.length >= 4 && args[0].equals("compare")) {
            long first = Long.parseLong(args[1]);
            System.exit(new Fuzz().compare(first, first + Long.parseLong(args[2]), words.subList(3, args.length)) ? 0 : 1);
        } else {
            System.err.println("Usage: fuzz compare FIRST_SEED COUNT MODE... | show SEED | shrink SEED MODE");
            System.exit(2);
        }
    }

    private static List<String> optionsOf(String mode) throws IOException {
        for (String line : Files.readAllLines(Project.TESTS.resolve("modes"))) {
            List<String> words = List.of(line.split(" +"));
            if (words.get(0).equals(mode)) {
                return words.subList(1, words.size());
            }
        }
        throw new IllegalArgumentException("tests/modes has no mode " + mode);
    }

    private boolean compare(long first, long end, List<String> modes) throws IOException, InterruptedException {
        for (long seed = first; seed < end && failures < MAX_FAILURES;) {
            Map<String, String> sources = new LinkedHashMap<>();
            for (; seed < end && sources.size() < BATCH_SIZE; seed++) {
                sources.put(Generator.className(seed), Generator.source(seed));
            }
            compareBatch(sources, modes);
            System.out.printf("%,d programs in the modes %s: %d failures%n", seed - first, modes, failures);
        }
        return first < end && failures == 0;
    }

    private void compareBatch(Map<String, String> sources, List<String> modes) throws IOException, InterruptedException {
        try (Batch batch = new Batch(Project.newFolder())) {
            StringWriter errors = new StringWriter();
            if (!batch.compile(sources, errors)) {
                throw new IllegalStateException("the generator wrote a wrong program:\n" + errors);
            }
            List<String> names = new ArrayList<>(sources.keySet());
            Batch.Output expected = batch.run(Processes.JAVA, ORACLE_OPTIONS, names, BATCH_SECONDS);
            if (expected.lines().size() != names.size()) {
                throw new IllegalStateException("the programs fail on java: " + expected.failure());
            }
            for (String mode : modes) {
                check(batch, mode, names, expected.lines());
            }
        }
    }

    /** A crash takes the whole batch with it, so then each half is run on its own. */
    private void check(Batch batch, String mode, List<String> names, List<String> expected)
            throws IOException, InterruptedException {
        Batch.Output actual = batch.run(Processes.ATOLL_RUN, optionsOf(mode), names, BATCH_SECONDS);
        int before = failures, count = names.size();
        if (actual.lines().size() == count) {
            for (int i = 0; i < count; i++) {
                if (!actual.lines().get(i).equals(expected.get(i))) {
                    report(names.subList(i, i + 1), mode, "its result differs from java's");
                }
            }
            return;
        }
        for (int half = 0; half < 2 && count > 1 && failures < MAX_FAILURES; half++) {
            int from = half * count / 2, to = (half + 1) * count / 2;
            check(batch, mode, names.subList(from, to), expected.subList(from, to));
        }
        if (failures == before) {
            report(names, mode, actual.failure());
        }
    }

    private void report(List<String> names, String mode, String problem) {
        failures++;
        System.out.println(names.get(0) + (names.size() > 1 ? " to " + names.get(names.size() - 1) : "")
                + ", mode " + mode + ": " + problem);
    }
}
