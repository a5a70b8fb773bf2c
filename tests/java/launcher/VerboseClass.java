// tags: launcher
import static support.Launcher.*;

/** -verbose:class names each of a program's classes as it loads, with where it came from. */
public class VerboseClass {
    public static void main(String[] args) throws Exception {
        classes("classes", printing("p/Main extends p/Base", "ldc p/Later.class")
                + "public class p/Base\npublic class p/Later\npublic class p/Unused");
        Process process = command("-verbose:class", "-cp", "classes", "p.Main").start();
        process.inputReader().lines()
                .filter(line -> line.contains(" p."))
                .forEach(line -> System.out.println(line.replaceFirst("^\\[.*\\] ", "")));
        System.out.println(process.waitFor());
    }
}
