import driver.Processes;
import driver.Program;
import driver.Project;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Programs that are compiled together, and run together in one VM. */
record Batch(Path folder) implements AutoCloseable {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final String RUNNER = Project.BUILD.resolve("generator").toString();

    /** Each line names a program and its result. A run that failed has none, and says why. */
    record Output(List<String> lines, String failure) {}

    /** Compiles sources, by the name of their class. */
    boolean compile(Map<String, String> sources, Writer errors) {
        List<JavaFileObject> files = sources.entrySet().stream().<JavaFileObject>map(source ->
                new SimpleJavaFileObject(URI.create("string:///" + source.getKey() + ".java"), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoreErrors) {
                        return source.getValue();
                    }
                }).toList();
        List<String> options = List.of("-d", folder.toString(), "-cp", RUNNER, "-proc:none", "-Xlint:none", "-nowarn");
        return JAVAC.getTask(errors, null, null, options, null, files).call();
    }

    Output run(Processes host, List<String> options, List<String> names, int seconds)
            throws IOException, InterruptedException {
        Program runner = new Program(List.of(folder.toString(), RUNNER), "Runner", names, options, List.of());
        Processes.Child child = host.start(runner, folder);
        if (!child.process().waitFor(seconds, TimeUnit.SECONDS)) {
            child.stop();
            return new Output(List.of(), "no end after " + seconds + " s");
        }
        int status = child.process().exitValue();
        return status == 0 ? new Output(child.stdout().lines().toList(), null)
                           : new Output(List.of(), "exit status " + status + " " + child.stderr().strip());
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
    }
}
