package driver;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A host that gives each program a process, through a command that takes java's arguments. */
public record Processes(List<String> launcher) implements Host {
    public static final Processes JAVA =
            new Processes(List.of(Project.JDK_BIN.resolve("java").toString()));
    public static final Processes ATOLL_RUN =
            new Processes(List.of(Project.ATOLL.toString(), "run", "--jdk", Project.JDK.toString()));

    /** A process whose output goes to files in a folder. */
    public record Child(Process process, Path logs) implements Running {
        public static Child start(ProcessBuilder builder) throws IOException {
            Path logs = Project.newFolder();
            Process process = builder.redirectOutput(logs.resolve("stdout").toFile())
                    .redirectError(logs.resolve("stderr").toFile())
                    .start();
            process.getOutputStream().close();
            return new Child(process, logs);
        }

        @Override
        public String stdout() throws IOException {
            return read("stdout");
        }

        public String stderr() throws IOException {
            return read("stderr");
        }

        @Override
        public Outcome finish() throws IOException, InterruptedException {
            return new Outcome(process.waitFor(), stdout(), stderr());
        }

        @Override
        public void stop() throws InterruptedException {
            process.destroyForcibly().waitFor();
        }

        private String read(String stream) throws IOException {
            return new String(Files.readAllBytes(logs.resolve(stream)), StandardCharsets.UTF_8);
        }
    }

    @Override
    public Child start(Program program, Path cwd) throws IOException {
        return Child.start(command(program, cwd));
    }

    @Override
    public long time(Program program, Path cwd) throws IOException, InterruptedException {
        ProcessBuilder builder =
                command(program, cwd).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
        long start = System.nanoTime();
        int status = builder.start().waitFor();
        long elapsed = System.nanoTime() - start;
        new Outcome(status, "", "").requireSuccess();
        return elapsed;
    }

    private ProcessBuilder command(Program program, Path cwd) {
        List<String> words = new ArrayList<>(launcher);
        words.addAll(program.options());
        words.addAll(List.of("-cp", String.join(":", program.classpath()), program.main()));
        words.addAll(program.args());
        ProcessBuilder builder = new ProcessBuilder(words).directory(cwd.toFile());
        builder.environment().keySet().removeIf(name -> !name.endsWith("SAN_OPTIONS"));
        builder.environment().put("XDG_CACHE_HOME", Project.BUILD.resolve("cache").toString());
        builder.environment().putAll(Server.ENVIRONMENT);
        return builder;
    }
}
