import driver.Processes;
import driver.Program;
import driver.Project;
import driver.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Hosted GROUP/NAME,... [VM_OPTION...]: tests from tests/java must also print what java prints as
 * isolates, whose paths take another way to the kernel than those of atoll run. Each runs freely and
 * confined.
 */
public class Hosted {
    /** Those of the group jni may load libraries, which lie beside their classes. */
    static List<Map<String, ?>> permissions(Path classes) {
        boolean jni = classes.endsWith("jni");
        List<String> readable = jni ? List.of(classes.getParent().toString()) : List.of();
        return List.of(Map.of("exec", true, "jni", jni),
                Map.of("exec", true, "jni", jni, "read", readable, "write", List.of()));
    }

    public static void main(String[] args) throws Exception {
        try (Server server = new Server().inMode(List.of(args).subList(1, args.length))) {
            for (String test : args[0].split(",")) {
                System.out.println(test);
                Path classes = Project.BUILD.resolve("java").resolve(test).getParent();
                Program program = new Program(List.of(classes.toString(), classes.resolveSibling("support").toString()),
                        test.split("/")[1], List.of(), List.of(), List.of());
                Path folder = Project.newFolder();
                Result expected = Result.of(Processes.JAVA.start(program, folder), folder);
                for (Map<String, ?> allow : permissions(classes)) {
                    folder = Project.newFolder();
                    Result.of(server.start(program, folder, Map.of("allow", allow)), folder).requireSameAs(expected);
                }
            }
        }
    }
}
