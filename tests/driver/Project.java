package driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where things are. Whoever starts a driver sets the properties atoll.source and atoll.build. */
public final class Project {
    public static final Path TESTS = Path.of(System.getProperty("atoll.source"), "tests");
    public static final Path BUILD = Path.of(System.getProperty("atoll.build"));
    public static final Path ATOLL = BUILD.resolve("atoll");

    /** Programs run on the driver's own JDK, on java and on Atoll alike. */
    public static final Path JDK = Path.of(System.getProperty("java.home"));
    public static final Path JDK_BIN = JDK.resolve("bin");

    private static final Path SCRATCH = makeScratch();

    private Project() {}

    /** A new, empty folder that lasts until the driver exits. */
    public static Path newFolder() throws IOException {
        return Files.createTempDirectory(SCRATCH, "");
    }

    private static Path makeScratch() {
        try {
            Path scratch = Files.createTempDirectory("atoll-");
            Runtime.getRuntime().addShutdownHook(new Thread(Project::cleanUp));
            return scratch;
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** However the driver ends, it leaves no process and no file behind. */
    private static void cleanUp() {
        for (ProcessHandle child : ProcessHandle.current().children().toList()) {
            child.destroyForcibly();
            child.onExit().join();
        }
        try (Stream<Path> paths = Files.walk(SCRATCH)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            System.err.println("cannot remove " + SCRATCH + ": " + e);
        }
    }
}
