// tags: launcher
import static support.Launcher.*;
import static support.Show.print;

/** The options that print something about the platform, or stop short of running the program. */
public class Inquiries {
    public static void main(String[] args) throws Exception {
        classes(".", printing("Main", "ldc \"ran\""));
        launch("--limit-modules", "java.logging", "--list-modules");
        launch("--describe-module", "java.logging");
        launch("-d", "absent");
        launch("--validate-modules", "Main");
        launch("--dry-run", "Main");
        launch("--dry-run", "Absent");

        Process settings = command("-XshowSettings:properties", "-Dkey=value", "-version").start();
        print("settings", settings.errorReader().lines().filter(line -> line.matches(" *(java.home|key) = .*")).toList(),
                settings.waitFor());
    }
}
