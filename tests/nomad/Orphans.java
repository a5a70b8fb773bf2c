import java.nio.file.Files;
import java.nio.file.Path;

/** Leaves behind a process whose parent has gone, and waits for process 1 to reap it. */
public class Orphans {
    public static void main(String[] args) throws Exception {
        Process shell = new ProcessBuilder("sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!").start();
        String pid = new String(shell.getInputStream().readAllBytes()).strip();
        shell.waitFor();
        if (new ProcessBuilder("sh", "-c", "kill " + pid).start().waitFor() != 0) {
            throw new IllegalStateException("there was no orphan");
        }
        Path orphan = Path.of("/proc", pid);
        for (int i = 0; i < 1200 && Files.exists(orphan); i++) {
            Thread.sleep(50);
        }
        System.out.println(Files.exists(orphan) ? "the orphan is left" : "the orphan is gone");
    }
}
