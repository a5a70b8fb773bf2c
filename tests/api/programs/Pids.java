import java.nio.file.Files;
import java.nio.file.Path;

/** Pids hold | Pids await PID | Pids find PID: prints its own process id, or what it can tell of another. */
public class Pids {
    static void describe(long pid) {
        System.out.println("alive " + ProcessHandle.of(pid).isPresent() + ", in /proc " + Files.exists(Path.of("/proc/" + pid)));
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("hold")) {
            System.out.println(ProcessHandle.current().pid());
            Thread.sleep(Long.MAX_VALUE);
        }
        long pid = Long.parseLong(args[1]);
        if (args[0].equals("await")) {
            ProcessHandle other = ProcessHandle.of(pid).orElseThrow();
            System.out.println("in /proc " + Files.exists(Path.of("/proc/" + pid)) + ", destroyed " + other.destroyForcibly()
                    + ", command " + other.info().commandLine().isPresent());
            other.onExit().get();
        }
        describe(pid);
    }
}
