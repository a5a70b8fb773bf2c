import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A list of classes, which java and Atoll each link through {@link Verdicts}. */
final class Plan {
    static final boolean FULL = !System.getenv().getOrDefault("ATOLL_TEST_FULL", "").matches("0?");

    private final Path file;
    private final DataOutputStream out;
    private final List<String> labels = new ArrayList<>();

    Plan(String name) throws IOException {
        file = Path.of(name + ".plan");
        out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    }

    /** The bytes may be null; see {@link Verdicts#link}. */
    void add(String label, String classPath, String name, byte[] bytes) throws IOException {
        labels.add(label);
        out.writeBoolean(true);
        out.writeUTF(classPath);
        out.writeUTF(name);
        out.writeInt(bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            out.write(bytes);
        }
    }

    /** Exits with a failure unless both VMs accept the same classes. Returns java's outcomes. */
    Map<String, Integer> compare(String... options) throws IOException, InterruptedException {
        out.writeBoolean(false);
        out.close();
        List<String> java = run(List.of(System.getProperty("java.home") + "/bin/java"), options);
        List<String> atoll = run(List.of(System.getProperty("atoll"), "run"), options);

        Map<String, Integer> outcomes = new TreeMap<>();
        int disagreements = 0;
        int otherErrors = 0;
        for (int i = 0; i < labels.size(); i++) {
            String expected = java.get(i).split(":")[0];
            String actual = atoll.get(i).split(":")[0];
            outcomes.merge(expected, 1, Integer::sum);
            if (expected.equals(actual)) {
                continue;
            }
            // Which of several faults is found first depends on the order of methods in memory.
            boolean disagree = expected.equals("ok") || actual.equals("ok");
            disagreements += disagree ? 1 : 0;
            otherErrors += disagree ? 0 : 1;
            System.out.printf("%s: %s%n  java:  %s%n  atoll: %s%n",
                    disagree ? "DISAGREE" : "other error", labels.get(i), java.get(i), atoll.get(i));
        }
        System.out.printf("%d classes: %s%n%d accepted by one VM only, %d refused with another error%n",
                labels.size(), outcomes, disagreements, otherErrors);
        if (disagreements > 0) {
            System.exit(1);
        }
        Files.delete(file);
        return outcomes;
    }

    private List<String> run(List<String> launcher, String... options)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Verdicts", file.toString()));
        Process vm = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        List<String> lines = vm.inputReader(StandardCharsets.ISO_8859_1).lines().toList();
        if (vm.waitFor() != 0 || lines.size() != labels.size()) {
            throw new AssertionError(command + " ended with status " + vm.exitValue() + " at "
                    + labels.get(Math.min(lines.size(), labels.size() - 1)));
        }
        return lines;
    }
}
