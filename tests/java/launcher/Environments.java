// tags: launcher
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import support.Launcher;

/** The locale and the encodings that follow from the environment. */
public class Environments {
    public static class Report {
        public static void main(String[] args) {
            System.out.println(Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT) + " " + Charset.defaultCharset());
            for (String key : List.of("user.language", "user.country", "user.script", "user.variant", "native.encoding",
                    "sun.stdout.encoding", "sun.stderr.encoding")) {
                System.out.print(System.getProperty(key) + " ");
            }
            System.out.println();
        }
    }

    static ProcessBuilder report(String variables) {
        System.out.println(variables);
        ProcessBuilder builder = Launcher.command("-cp", Launcher.ownClassPath(), Report.class.getName());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.equals("LANG") || name.startsWith("LC_"));
        environment.put("LOCPATH", Path.of("locales").toAbsolutePath().toString());
        for (String variable : variables.split(" ")) {
            environment.put(variable.substring(0, variable.indexOf('=')), variable.substring(variable.indexOf('=') + 1));
        }
        return builder;
    }

    public static void main(String[] args) throws Exception {
        // Only a locale's name and encoding matter, so the one that every machine has can stand for the rest.
        Files.createDirectory(Path.of("locales"));
        for (String name : List.of("de_DE.UTF-8", "he_IL.UTF-8", "ks_IN@devanagari", "no_NO@nynorsk", "de_DE@euro", "eo")) {
            Files.createSymbolicLink(Path.of("locales", name), Path.of("/usr/lib/locale/C.utf8"));
            Launcher.finish(report("LANG=" + name));
        }
        for (String variables : List.of("LANG=", "LC_ALL=POSIX LANG=de_DE.UTF-8", "LANG=C.UTF-8", "LANG=xx_YY.UTF-8",
                "LANG=de_DE.UTF-8 LC_TIME=absent", "LANG=absent LC_ALL=eo", "LC_CTYPE=de_DE.UTF-8",
                "LANG=de_DE.UTF-8 LC_MESSAGES=C.UTF-8")) {
            Launcher.finish(report(variables));
        }

        ProcessBuilder onTerminal = report("LANG=C.UTF-8");
        Launcher.finish(onTerminal.command("script", "-qec", "'" + String.join("' '", onTerminal.command()) + "'", "/dev/null"));
    }
}
