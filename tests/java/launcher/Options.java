// tags: launcher
import static support.Launcher.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The options of java that Atoll honours, ignores or refuses. */
public class Options {
    public static class Report {
        static int traceLength(int depth) {
            return depth > 0 ? traceLength(depth - 1) : new Throwable().getStackTrace().length;
        }

        public static void main(String[] args) {
            for (String what : args) {
                System.out.println(what + " = " + switch (what) {
                    case "heap" -> Math.round(Runtime.getRuntime().maxMemory() / 100e6);
                    case "assertions" -> Report.class.desiredAssertionStatus() + " " + List.class.desiredAssertionStatus();
                    case "charset" -> java.nio.charset.Charset.defaultCharset();
                    case "locale" -> java.util.Locale.getDefault() + " " + java.util.TimeZone.getDefault().getID();
                    case "boxes" -> (Object) 1000 == (Object) 1000;
                    case "trace" -> traceLength(1500);
                    case "exhaust" -> new long[1 << 28].length;
                    default -> "[" + System.getProperty(what) + "]";
                });
            }
        }
    }

    static String[] line(List<String> options, String... queries) {
        List<String> words = new ArrayList<>(options);
        words.addAll(List.of("-cp", ownClassPath(), "Options$Report"));
        words.addAll(List.of(queries));
        return words.toArray(String[]::new);
    }

    public static void main(String[] args) throws Exception {
        launch(line(List.of("-Da=1", "-Da=2=3", "-Db", "-Dc=", "-D한=두 말"), "a", "b", "c", "한", "-Dd=4", "d"));
        launch(line(List.of("-Duser.home=/elsewhere", "-Duser.language=ko", "-Duser.country=KR",
                "-Duser.timezone=Asia/Seoul"), "user.home", "locale", "assertions"));
        launch(line(List.of("-Dfile.encoding=ISO-8859-1", "-Dline.separator=|",
                "-Djava.lang.Integer.IntegerCache.high=2000"), "charset", "boxes"));
        for (String size : List.of("-Xmx200m", "-Xmx204800K", "-Xmx1g", "-Xmx300000000")) {
            launch(line(List.of(size), "heap"));
        }
        for (String assertions : List.of("-ea", "-esa", "-ea:...", "-ea:other...", "-enableassertions -da:Options$Report")) {
            launch(line(List.of(assertions.split(" ")), "assertions"));
        }
        launch(line(List.of("-server", "-Xint", "-Xms16m", "-Xshare:auto", "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"), "java.specification.version"));

        Files.writeString(Path.of("arguments"), "# a comment\r\n-Da=1 \"-Db=two words\"\r\n'-Dc=it\\ts'\n");
        launch(line(List.of("@arguments"), "a", "b", "c", "@arguments"));

        launch(line(List.of("-XX:MaxJavaStackTraceDepth=20"), "trace"));
        launch(line(List.of("-XX:MaxJavaStackTraceDepth=0", "-Xmx32m", "-XX:+ExitOnOutOfMemoryError"), "trace", "exhaust"));

        ProcessBuilder builder = command(line(List.of("-Da=line", "-Db=line"), "a", "b", "c", "d"));
        builder.environment().put("JAVA_TOOL_OPTIONS", " -Da=first\t-Dc='two \"words'  \"-Dd=x y\"z");
        builder.environment().put("_JAVA_OPTIONS", "-Db=last");
        finish(builder);

        launch(line(List.of("-Djava.ext.dirs=", "-Djava.endorsed.dirs=\"\"")));
        refused("java.ext.dirs", line(List.of("-Djava.ext.dirs=lib")));
        refused("Could not create the Java Virtual Machine", line(List.of("-Djava.endorsed.dirs=lib")));
        refused("MaxRAMPercentage", line(List.of("-XX:MaxRAMPercentage=101")));
        for (String option : List.of("--no-such-option", "-Xmx12q", "-Xssbig", "-Xnonsense")) {
            refused(option, line(List.of(option)));
        }
        refused("absent", line(List.of("@absent")));
        refused("-cp", "-cp");
        refused("-jar", "-jar");
    }
}
