// tags: launcher
import static support.Launcher.*;
import static support.Show.print;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The log of collections, in each way that start scripts ask for it. */
public class GcLogs {
    public static class Collect {
        public static void main(String[] args) {
            for (int i = 0; i < Integer.parseInt(args[0]); i++) {
                System.gc();
            }
            System.exit(0);
        }
    }

    static List<String> collect(int times, String... options) throws Exception {
        List<String> words = new ArrayList<>(List.of(options));
        words.addAll(List.of("-XX:+UseSerialGC", "-cp", ownClassPath(), "GcLogs$Collect", "" + times));
        Process process = command(words.toArray(String[]::new)).start();
        List<String> lines = process.inputReader().lines().toList();
        print("status", process.waitFor());
        return lines;
    }

    /** Numbers vary, and java pads its decorations and logs more. */
    static void show(List<String> lines) {
        lines.stream().filter(line -> line.matches(".*Pause Full.*ms"))
                .forEach(line -> print("line", line.replaceAll(" +]", "]").replaceAll("(?<!GC\\()\\d+", "0")));
    }

    static List<String> files(String prefix) {
        return Stream.of(new File(".").list()).filter(name -> name.startsWith(prefix)).sorted().toList();
    }

    public static void main(String[] args) throws Exception {
        show(collect(2, "-verbose:gc"));
        show(collect(1, "-XX:+PrintGC"));
        show(collect(1, "-Xlog:gc", "-Xlog:disable", "-Xlog:all=warning:stderr:utctime,level,tags"));
        show(collect(1, "-Xlog:gc*,gc=off"));
        show(collect(1, "-Xlog:gc*,safepoint::pid,uptimemillis"));
        print("classes", collect(0, "-Xlog:class+load").stream().anyMatch(line -> line.contains("GcLogs$Collect source:")));

        for (int run = 0; run < 2; run++) {
            collect(1, "-Xlog:gc*:file=kept.log:utctime,tags:filecount=10,filesize=100M", "-Xloggc:old-%p.log");
        }
        print("files", files("kept"), files("old-").size());
        show(Files.readAllLines(Path.of("kept.log")));
        show(Files.readAllLines(Path.of(files("old-").get(0))));

        collect(80, "-Xlog:gc:small.log::filecount=2,filesize=1k");
        print("rotated", files("small"), files("small").stream().allMatch(name -> new File(name).length() < 2048));
        for (String mistake : Arrays.asList("-Xlog:gc=loud", "-Xlog:gc::when", "-Xlog:gc:x.log::size=1")) {
            refused(mistake, mistake, "-version");
        }
    }
}
