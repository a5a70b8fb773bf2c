package driver;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Programs that Debian does not have. Each is fetched once, into the build folder. */
public final class Installation {
    private Installation() {}

    /** The files of a package of conda-forge's, given as NAME=VERSION, without its dependencies. */
    public static Path fromConda(String spec) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "command -v micromamba").start().waitFor() != 0) {
            System.out.println("skipped: " + spec + " is installed with micromamba, which is missing");
            System.exit(77);
        }
        return of(spec.split("=")[0], "micromamba create --yes --quiet --no-deps --override-channels"
                + " --channel conda-forge --prefix \"$PWD/files\" " + spec).resolve("files");
    }

    /** The folder that this shell command has filled. A changed command gets a new one. */
    public static Path of(String name, String command) throws IOException, InterruptedException {
        Path folder = Files.createDirectories(
                Project.BUILD.resolve("services/%s-%08x".formatted(name, command.hashCode())));
        try (FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE)) {
            lock.lock();
            Path mark = folder.resolve("complete");
            if (!Files.exists(mark)) {
                System.err.println("Installing " + name);
                Job.shell(folder, command);
                Files.createFile(mark);
            }
        }
        return folder;
    }
}
