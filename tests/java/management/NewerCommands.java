// releases: 21 25
import static support.Show.*;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.ObjectName;
import support.Await;

/** The diagnostic commands for virtual threads. */
public class NewerCommands {
    static String run(String operation, String... arguments) throws JMException {
        String[] signature = arguments.length == 0 ? null : new String[] {String[].class.getName()};
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
                operation, signature == null ? null : new Object[] {arguments}, signature);
    }

    /** On java, only jcmd can run this command. */
    static void dump(String... arguments) throws Exception {
        ProcessBuilder jcmd = new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", "-J-XX:TieredStopAtLevel=1",
                "" + ProcessHandle.current().pid(), "Thread.dump_to_file " + String.join(" ", arguments));
        Process process = jcmd.redirectErrorStream(true).start();
        print("answer", process.inputReader().lines().skip(1).toList(), process.waitFor());
        print("file", Files.readAllLines(Path.of("dump")).stream().filter(line -> line.contains("dozer") || line.contains(".doze("))
                .map(line -> line.replaceAll("\\d+", "N")).toList());
    }

    static void doze() {
        while (true) {
            LockSupport.park();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread dozer = Thread.ofVirtual().name("dozer").start(NewerCommands::doze);
        Await.until(() -> dozer.getState() == Thread.State.WAITING);
        dump("dump");
        dump("-format=json", "dump");
        dump("-format=json", "-overwrite", "dump");
        if (Runtime.version().feature() >= 25) {
            print("scheduler", run("threadVthreadScheduler").split("@")[0]);
            print("pollers", run("threadVthreadPollers").lines().findFirst());
        }
    }
}
