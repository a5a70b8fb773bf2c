// env: GREETING=hëllo EMPTY= PATH=nowhere:tools:/usr/bin:/bin
// stdin: inherited input
// compare: stderr
// modes: every
// tags: sanitize slice
import static support.Show.*;

import java.io.*;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.*;
import java.util.List;
import support.Data;

/** Starting processes: the search, arguments, environment, folder and streams. */
public class Children {
    static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", script);
    }

    static void run(String label, ProcessBuilder builder) {
        show(label, () -> {
            Process process = builder.start();
            process.getOutputStream().close();
            return List.of(new String(process.getInputStream().readAllBytes()),
                    new String(process.getErrorStream().readAllBytes()), process.waitFor());
        });
    }

    public static void main(String[] args) throws Exception {
        print("environment", System.getenv("GREETING"), System.getenv("EMPTY"), System.getenv("UNSET"));
        run("streams", shell("echo out; echo err >&2; exit 7"));
        run("merged", shell("echo out; echo err >&2").redirectErrorStream(true));
        run("arguments", new ProcessBuilder("printf", "[%s]", "", "a b", "ü", "$GREETING"));
        run("own environment", shell("echo $GREETING"));
        ProcessBuilder bare = new ProcessBuilder("env");
        bare.environment().clear();
        bare.environment().put("PATH", "/nowhere");
        run("other environment", bare);
        run("killed", shell("kill -9 $$"));
        run("broken pipes are fatal", shell("yes | head -1"));
        try (InputStream open = new FileInputStream("/dev/null")) {
            run("descriptors", new ProcessBuilder("ls", "/proc/self/fd"));
        }

        Files.createDirectory(Path.of("tools"));
        Files.writeString(Path.of("tools/headless"), "echo $0 $1").toFile().setExecutable(true);
        Files.writeString(Path.of("tools/forbidden"), "");
        Files.writeString(Path.of("tools/true"), "");
        run("script with no header", new ProcessBuilder("headless", "x"));
        run("relative to its folder", new ProcessBuilder("./headless").directory(new File("tools")));
        run("folder", new ProcessBuilder("pwd").directory(new File("tools")));
        run("later in the path", new ProcessBuilder("true"));
        for (String program : new String[] {"missing", "", "./missing", "forbidden", "./tools", "tools/true/x"}) {
            run("cannot start", new ProcessBuilder(program));
        }
        run("missing folder", shell("").directory(new File("missing")));
        run("file for a folder", shell("").directory(new File("tools/true")));

        run("to a file", shell("echo one").redirectOutput(new File("log")));
        run("appended", shell("echo two; echo lost >&2").redirectOutput(Redirect.appendTo(new File("log"))).redirectError(Redirect.DISCARD));
        run("from a file", new ProcessBuilder("cat").redirectInput(new File("log")));
        run("inherited", shell("cat; echo inherited error >&2").inheritIO());

        List<Process> pipeline = ProcessBuilder.startPipeline(List.of(new ProcessBuilder("cat"), new ProcessBuilder("cksum")));
        try (OutputStream out = pipeline.get(0).getOutputStream()) {
            out.write(Data.noise(500_000));
        }
        print("pipeline", pipeline.get(1).inputReader().readLine());
    }
}
