package driver;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** Something that runs programs: java, atoll run or a server. */
public interface Host {
    /** How a program ended. The status is null if it was killed. */
    record Outcome(Integer status, String stdout, String stderr) {
        public Outcome requireSuccess() {
            if (status == null || status != 0) {
                throw new IllegalStateException("exit status " + status + "\n" + stdout + stderr);
            }
            return this;
        }
    }

    interface Running {
        /** Standard output so far. */
        String stdout() throws IOException;

        Outcome finish() throws IOException, InterruptedException;

        /** Kills it, and returns when it has gone. */
        void stop() throws IOException, InterruptedException;

        /** Waits for a whole line with this prefix, and returns the rest of the line. */
        default String awaitLine(String prefix) throws IOException, InterruptedException {
            Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
            do {
                String text = stdout();
                for (String line : text.substring(0, text.lastIndexOf('\n') + 1).split("\n")) {
                    if (line.startsWith(prefix)) {
                        return line.substring(prefix.length());
                    }
                }
                Thread.sleep(2);
            } while (Instant.now().isBefore(deadline));
            throw new IllegalStateException("no line starts with '" + prefix + "' in:\n" + stdout());
        }
    }

    Running start(Program program, Path cwd) throws IOException;

    /** Runs a program that must succeed, and returns the nanoseconds from its start to its exit. */
    long time(Program program, Path cwd) throws IOException, InterruptedException;
}
