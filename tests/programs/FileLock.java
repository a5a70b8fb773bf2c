import driver.Host;
import driver.Job;
import driver.Processes;
import driver.Server;
import java.nio.file.Path;
import java.util.List;

/** An H2 database on a file refuses a second program, until the one that holds it is killed. */
public class FileLock {
    static List<String> contend(Host host, Job job) throws Exception {
        Path folder = job.newFolder();
        Host.Running holder = host.start(job.program().withArgs("hold"), folder);
        holder.awaitLine("holding");
        String meanwhile = host.start(job.program(), folder).finish().requireSuccess().stdout();
        holder.stop();
        return List.of(meanwhile, host.start(job.program(), folder).finish().requireSuccess().stdout());
    }

    public static void main(String[] args) throws Exception {
        Job job = Job.load("h2-file");
        List<String> expected = contend(Processes.JAVA, job);
        Result.check(expected.get(0).startsWith("refused"), "java lets a second program in: " + expected);

        try (Server server = new Server()) {
            for (Host host : List.of(Processes.ATOLL_RUN, server)) {
                List<String> actual = contend(host, job);
                Result.check(actual.equals(expected), host + " gives " + actual + ", not " + expected);
            }
        }
    }
}
