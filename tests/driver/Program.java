package driver;

import java.util.ArrayList;
import java.util.List;

/** What to run, in terms that both a command line and an isolate's spec can express. */
public record Program(List<String> classpath, String main, List<String> args, List<String> options,
        List<String> allow) {
    /** One of the programs in tests/apps, from their jar. */
    public static Program app(String main, String... args) {
        return new Program(List.of(Project.BUILD.resolve("apps.jar").toString()), main,
                List.of(args), List.of(), List.of());
    }

    public Program withOptions(String... more) {
        List<String> all = new ArrayList<>(options);
        all.addAll(List.of(more));
        return new Program(classpath, main, args, all, allow);
    }

    public Program withArgs(String... others) {
        return new Program(classpath, main, List.of(others), options, allow);
    }
}
