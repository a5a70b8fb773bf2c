import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What /proc says of a process. */
record Proc(long pid) {
    static String processor() throws IOException {
        return field(Path.of("/proc/cpuinfo"), "model name");
    }

    /** Resident bytes, with each shared page divided among those who share it. */
    long pss() throws IOException {
        return Long.parseLong(field(file("smaps_rollup"), "Pss:").replace(" kB", "")) << 10;
    }

    long threads() throws IOException {
        return count(Files.list(file("task")));
    }

    long descriptors() throws IOException {
        return count(Files.list(file("fd")));
    }

    long mappings() throws IOException {
        return count(Files.lines(file("maps")));
    }

    private Path file(String name) {
        return Path.of("/proc", Long.toString(pid), name);
    }

    private static long count(Stream<?> items) {
        try (items) {
            return items.count();
        }
    }

    private static String field(Path file, String name) throws IOException {
        String line = Files.readAllLines(file).stream().filter(l -> l.startsWith(name)).findFirst().orElseThrow();
        return line.substring(line.indexOf(':') + 1).strip();
    }
}
