// tags: launcher
import static support.Launcher.*;

import support.Show;

/** Start scripts use -version to try their options out, and to read what the VM makes of them. */
public class Versions {
    public static void main(String[] args) throws Exception {
        launch("--full-version");
        launch("-Xnonsense", "-fullversion");
        refused("-Xnonsense", "-Xnonsense", "-version");
        refused("UseConcMarkSweepGC", "-XX:+UseConcMarkSweepGC", "--version");
        refused("absent", "--add-modules", "absent", "-version");

        Process process = command("-Xmx64m", "-XX:+PrintFlagsFinal", "-XX:+PrintVMOptions", "-version").start();
        process.inputReader().lines().map(row -> row.strip().split(" +"))
                .filter(row -> row[0].equals("VM") || row.length > 3 && row[1].matches("MaxHeapSize|UseZGC"))
                .map(row -> row[1] + " " + row[row.length > 3 ? 3 : 2]).sorted().forEach(System.out::println);
        Show.print("version", process.errorReader().readLine().split("\"")[1], process.waitFor());
    }
}
