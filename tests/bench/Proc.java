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
        return bytes(field(file("smaps_rollup"), "Pss:"));
    }

    long pageTables() throws IOException {
        return bytes(field(file("status"), "VmPTE:"));
    }

    /** The time that all its threads have had on a processor, in the kernel too. */
    long cpuNanos() {
        return ProcessHandle.of(pid).orElseThrow().info().totalCpuDuration().orElseThrow().toNanos();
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

    Path file(String name) {
        return Path.of("/proc", Long.toString(pid), name);
    }

    /** Reads a size such as "12 kB", which may follow a name and a colon. */
    static long bytes(String size) {
        return Long.parseLong(size.substring(size.indexOf(':') + 1).replace(" kB", "").strip()) << 10;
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
