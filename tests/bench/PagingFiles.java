import driver.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The files in which a server has put memory away. They have no names, so they are reached through
 * its descriptors, which are kept here by inode.
 */
record PagingFiles(String folder, Map<Long, Path> descriptors) {
    static final PagingFiles NONE = new PagingFiles(null, Map.of());

    static PagingFiles of(Proc server, Path data) throws IOException {
        PagingFiles files = new PagingFiles(data.toRealPath() + "/", new HashMap<>());
        try (Stream<Path> all = Files.list(server.file("fd"))) {
            for (Path descriptor : all.toList()) {
                try {
                    if (files.isNameOfOne(Files.readSymbolicLink(descriptor).toString())) {
                        files.descriptors.put((Long) Files.getAttribute(descriptor, "unix:ino"), descriptor);
                    }
                } catch (NoSuchFileException closed) {
                    continue;
                }
            }
        }
        return files;
    }

    /** Whether a mapping is of one of them. Fails if its page cache would go uncounted. */
    boolean includes(String name, long inode) {
        if (isNameOfOne(name) && !descriptors.containsKey(inode)) {
            throw new IllegalStateException("the server has no descriptor for " + name);
        }
        return isNameOfOne(name);
    }

    long cachedBytes() throws Exception {
        return runOnAll("fincore", "--bytes", "--noheadings", "--output", "RES").lines()
                .mapToLong(line -> Long.parseLong(line.strip())).sum();
    }

    /** Returns what stays in the page cache: the kernel keeps the pages that are mapped. */
    long dropFromCache() throws Exception {
        runOnAll("sync");
        for (Path descriptor : descriptors.values()) {
            dropFromCache(descriptor);
        }
        return cachedBytes();
    }

    /** For any file that is on the disk as it is in memory. */
    static void dropFromCache(Path file) throws Exception {
        run(List.of("dd", "if=" + file, "iflag=nocache", "count=0"));
    }

    private boolean isNameOfOne(String name) {
        return folder != null && name.startsWith(folder) && name.endsWith(" (deleted)");
    }

    private String runOnAll(String... command) throws Exception {
        return descriptors.isEmpty() ? ""
                : run(Stream.concat(Stream.of(command), descriptors.values().stream().map(Path::toString)).toList());
    }

    private static String run(List<String> command) throws Exception {
        return Processes.Child.start(new ProcessBuilder(command)).finish().requireSuccess().stdout();
    }
}
