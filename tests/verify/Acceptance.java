import java.lang.module.ModuleFinder;
import java.util.ArrayList;
import java.util.List;

/** With -Xverify:all, Atoll links the same classes of the JDK and of real programs as java does. */
public class Acceptance {
    public static void main(String[] args) throws Exception {
        List<Library> libraries = new ArrayList<>(
                List.of(Library.jar("eclipse-jdt-core"), Library.jar("js"), Library.jar("h2")));
        List<String> modules = List.of("java.base", "jdk.compiler");
        if (Plan.FULL) {
            modules = ModuleFinder.ofSystem().findAll().stream()
                    .map(module -> module.descriptor().name()).sorted().toList();
            for (String name : List.of("clojure", "groovy-all", "jython", "Saxon-HE", "scala-library")) {
                libraries.add(Library.jar(name));
            }
            libraries.add(Library.jar("scala-reflect", "scala-library"));
            libraries.add(Library.jar("scala-compiler", "scala-library", "scala-reflect"));
        }
        for (String module : modules) {
            libraries.add(Library.module(module));
        }

        Plan plan = new Plan("acceptance");
        int count = 0;
        for (Library library : libraries) {
            for (String name : library.classes().keySet()) {
                plan.add(name, library.classPath(), name, null);
                count++;
            }
        }
        int accepted = plan.compare("-Xverify:all", "--add-modules", String.join(",", modules)).get("ok");
        if (accepted < count * 0.9) {
            throw new AssertionError("java itself links only " + accepted + " of " + count);
        }
    }
}
