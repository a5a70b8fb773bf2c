import driver.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Isolates from one template have neither random values nor settings in common. */
public class Templates {
    static void randomValues(Fixture fixture, Path jar) throws Exception {
        Set<String> drawn = new HashSet<>();
        for (int run = 0; run < 3; run++) {
            List<String> values = fixture.output(fixture.server, Fixture.probe(jar, "draw")).lines().toList();
            Fixture.check(values.size() == 10, values);
            values.forEach(value -> Fixture.check(drawn.add(value), value + " was drawn twice"));
        }
    }

    /** A short program's heap is used again by the next, if that has the same template and size. One that has been on disk is not. */
    static void recycledHeaps(Fixture fixture, Path jar, boolean hibernates) throws Exception {
        Program litter = Fixture.probe(jar, "litter");
        for (String option : List.of("-Da=b", "-Da=b", "-Da=b", "-Xmx32m", "-Xmx32m", "-esa", "-esa", "-Da=b")) {
            String seen = fixture.output(fixture.server, litter.withOptions(option));
            Fixture.check(seen.equals("null true\n"), option + ": " + seen);
        }
        Path maps = Path.of("/proc/" + fixture.server.pid() + "/maps");
        long kept = Files.readAllLines(maps).stream().filter(line -> line.contains("atoll-template")).count();
        Fixture.check((kept >= 1 || hibernates) && kept <= 2, kept + " heaps are kept"); // The older may be about to go.
    }

    static void settings(Fixture fixture, Path jar) throws Exception {
        Program plain = Fixture.probe(jar, "settings");
        String providers = "java.locale.providers=" + (Runtime.version().feature() < 25 ? "COMPAT" : "SPI");
        Invisibility.compareAll(fixture, plain,
                plain.withOptions("-Duser.language=tr", "-Duser.country=TR"),
                plain.withOptions("-Duser.language.format=de"),
                plain.withOptions("-Duser.language=fr", "-D" + providers),
                plain.withOptions("-Djdk.util.jar.version=11"),
                plain.withArgs("settings", "java.util.Arrays.useLegacyMergeSort=true"),
                plain.withArgs("settings", "user.timezone=Asia/Seoul"),
                plain.withOptions("-Duser.language=fr"),
                Fixture.probe(Fixture.FIRST, "settings", "jdk.util.jar.version=10"));
        fixture.compare(plain.withOptions("-Duser.language=fr").withArgs("settings", providers));
        fixture.compare(plain.withArgs("settings", "user.language=it"));
        fixture.compare(plain.withOptions("-Xmx8m", "-Duser.language=it"));
        fixture.compare(plain.withOptions("-Djava.library.path=/nowhere"));
    }

    public static void main(String[] args) throws Exception {
        try (Fixture fixture = new Fixture(args)) {
            Path jar = fixture.jar("a.jar", Fixture.files(""));
            randomValues(fixture, jar);
            recycledHeaps(fixture, jar, List.of(args).contains("-Xgc:hibernate"));
            settings(fixture, jar);
            Fixture.check(fixture.origins(Fixture.probe(jar, "run"), "&origin=template").containsKey("java.util.Formatter"),
                    "the template is not warm");
        }
    }
}
