import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Valid classes to mutate, of every kind that the verifier treats differently. */
public class Seeds {
    record Seed(String name, String classPath, byte[] bytes) {}

    private static final int MAX_SIZE = 6000;
    private static final int PER_LIBRARY = 60;

    /** Writes them into a folder, for the fuzzer. */
    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args[0]));
        for (List<Seed> group : groups()) {
            for (Seed seed : group) {
                Files.write(folder.resolve(seed.name()), seed.bytes());
            }
        }
    }

    static List<List<Seed>> groups() throws IOException {
        List<List<Seed>> groups = new ArrayList<>();
        for (Library library : List.of(Library.jar("eclipse-jdt-core"), Library.jar("js"), Library.jar("h2"))) {
            groups.add(select(library, 0, 49, 50));
        }
        groups.add(select(Library.module("jdk.compiler"), 0));
        groups.add(select(Library.folder(System.getProperty("subroutines")), 0, 48, 49, 50));
        return groups;
    }

    /** Some classes that link by themselves, in each of the versions; 0 is a class's own. */
    private static List<Seed> select(Library library, int... versions) throws IOException {
        List<String> names = new ArrayList<>(library.classes().keySet());
        Collections.shuffle(names, new Random(1));
        ClassLoader loader = Verdicts.loaderOf(library.classPath());
        List<Seed> seeds = new ArrayList<>();
        for (int i = 0; i < names.size() && seeds.size() < PER_LIBRARY * versions.length; i++) {
            byte[] original = Files.readAllBytes(library.classes().get(names.get(i)));
            for (int version : versions) {
                byte[] bytes = original.clone();
                bytes[7] = version == 0 ? bytes[7] : (byte) version;
                if (bytes.length <= MAX_SIZE && Verdicts.link(loader, null, bytes).equals("ok")) {
                    seeds.add(new Seed(names.get(i) + "-" + bytes[7], library.classPath(), bytes));
                }
            }
        }
        return seeds;
    }
}
