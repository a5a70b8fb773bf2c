import static support.Show.print;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Every way in which a program learns its process id gives the same one, which leads back to it. */
public class OwnProcess {
    static long statusLine(Path folder, String label) throws Exception {
        return Files.readAllLines(folder.resolve("status")).stream().filter(line -> line.startsWith(label))
                .mapToLong(line -> Long.parseLong(line.substring(label.length()).strip())).sum();
    }

    public static void main(String[] args) throws Exception {
        ProcessHandle self = ProcessHandle.current(), parent = self.parent().orElseThrow();
        long pid = self.pid();
        print("bean", ManagementFactory.getRuntimeMXBean().getPid() == pid,
                ManagementFactory.getRuntimeMXBean().getName().startsWith(pid + "@"));
        print("handle", ProcessHandle.of(pid).orElseThrow().equals(self), parent.pid() != pid,
                parent.children().filter(self::equals).count(), ProcessHandle.allProcesses().filter(self::equals).count());
        long age = System.currentTimeMillis() - self.info().startInstant().orElseThrow().toEpochMilli();
        print("info", Math.abs(age - ManagementFactory.getRuntimeMXBean().getUptime()) < 60_000,
                List.of(self.info().arguments().orElseThrow()).contains("OwnProcess"), self.info().totalCpuDuration().isPresent());

        Path byName = Path.of("/proc/self"), byNumber = Path.of("/proc/" + pid);
        print("links", Files.readSymbolicLink(byName).toString().equals("" + pid),
                new File("/proc/self").getCanonicalFile().getName().equals("" + pid),
                Path.of("/proc/thread-self").toRealPath().startsWith(byNumber.resolve("task")),
                Files.isDirectory(Path.of("/proc/thread-self").toRealPath()), Files.isSymbolicLink(byNumber));
        for (Path folder : List.of(byName, byNumber)) {
            String stat = Files.readString(folder.resolve("stat"));
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
            print("stat", stat.startsWith(pid + " ("), fields[1].equals("" + parent.pid()), fields.length, stat.endsWith("\n"));
            print("status", statusLine(folder, "Pid:") == pid, statusLine(folder, "Tgid:") == pid,
                    statusLine(folder, "PPid:") == parent.pid(), Files.readString(folder.resolve("status")).contains("\nVmRSS:"));
            print("folder", folder.toRealPath().equals(byNumber), Files.readString(folder.resolve("cmdline")).endsWith("\0OwnProcess\0"),
                    folder.resolve("cwd").toRealPath().equals(Path.of("").toRealPath()), Files.exists(folder.resolve("fd/0")),
                    Files.readString(folder.resolve("limits")).contains("open files"));
        }

        Process child = new ProcessBuilder("cat").start();
        print("child", child.toHandle().parent().orElseThrow().equals(self), self.children().toList().equals(List.of(child.toHandle())),
                parent.descendants().anyMatch(child.toHandle()::equals));
        child.getOutputStream().close();
        print("ended", child.waitFor());
    }
}
