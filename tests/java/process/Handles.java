// modes: every
import static support.Show.*;

import java.time.*;
import java.util.concurrent.TimeUnit;

/** ProcessHandle, and ending children. */
public class Handles {
    public static void main(String[] args) throws Exception {
        ProcessHandle self = ProcessHandle.current();
        print("self", self.isAlive(), self.parent().isPresent(), self.info().user(), self.children().count());
        // The kernel rounds a child's start down to a tick, and one that seems older than its parent is not listed.
        print("starts on a tick", self.info().startInstant().orElseThrow().toEpochMilli() % 10);
        print("nobody", ProcessHandle.of(Integer.MAX_VALUE));

        Process shell = new ProcessBuilder("sh", "-c", "sleep 100 & echo $!; wait", "a) b").start();
        ProcessHandle sleeper = ProcessHandle.of(Long.parseLong(shell.inputReader().readLine())).orElseThrow();
        ProcessHandle.Info info = shell.info();
        print("info", info.command(), info.arguments().orElseThrow(), info.commandLine(), info.user(),
                info.totalCpuDuration().isPresent(),
                Duration.between(info.startInstant().orElseThrow(), Instant.now()).abs().toSeconds() < 60);
        print("family", self.children().toList().equals(java.util.List.of(shell.toHandle())), self.descendants().count(),
                sleeper.parent().orElseThrow().pid() == shell.pid(), ProcessHandle.allProcesses().anyMatch(sleeper::equals));
        print("running", shell.isAlive(), shell.waitFor(10, TimeUnit.MILLISECONDS));
        print("grandchild ended", sleeper.destroy(), shell.waitFor(), sleeper.onExit().get().isAlive(), sleeper.destroy());
        print("gone", shell.toHandle().isAlive(), shell.toHandle().parent(), shell.info().command());

        Process asked = new ProcessBuilder("sleep", "100").start();
        Process forced = new ProcessBuilder("sleep", "100").start();
        asked.destroy();
        print("destroyed", asked.waitFor(), forced.destroyForcibly().onExit().get().exitValue());
    }
}
