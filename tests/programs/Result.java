import driver.Host;
import driver.Job;
import driver.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** What a successful run of a job produced: its output, and a digest of each file under out/. */
record Result(List<String> lines, String stderr) {
    static Result of(Host.Running running, Path folder) throws Exception {
        return of(running.finish(), folder);
    }

    static Result of(Host.Outcome outcome, Path folder) throws Exception {
        outcome.requireSuccess();
        List<String> lines = new ArrayList<>(outcome.stdout().replace(folder.toString(), ".").lines().toList());
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path file : paths.filter(Files::isRegularFile).sorted().toList()) {
                if (file.startsWith(folder.resolve("out"))) {
                    byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
                    lines.add(folder.relativize(file) + " " + HexFormat.of().formatHex(digest));
                }
            }
        }
        return new Result(lines, outcome.stderr());
    }

    static Result onJava(Job job) throws Exception {
        Path folder = job.newFolder();
        Result result = of(Processes.JAVA.start(job.program(), folder), folder);
        check(!result.lines.isEmpty(), job.name() + " produces nothing on java");
        return result;
    }

    static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    void requireSameAs(Result java) {
        for (int i = 0; i < Math.max(lines.size(), java.lines.size()); i++) {
            check(line(i).equals(java.line(i)),
                    "line %d differs%n java: %s%natoll: %s%n%s".formatted(i + 1, java.line(i), line(i), stderr));
        }
    }

    private String line(int index) {
        return index < lines.size() ? lines.get(index) : "(nothing more)";
    }
}
