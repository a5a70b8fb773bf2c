import driver.Host;
import driver.Job;
import driver.Processes;
import driver.Program;
import driver.Relay;
import driver.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Compare JOB HOST [VM_OPTION...]: a job must produce on Atoll what it does on java. The host is
 * "run", or "isolates" for two copies at once in one server, or "relay" for one that goes from snapshot
 * to snapshot. "java" only shows the result.
 */
public class Compare {
    public static void main(String[] args) throws Exception {
        Job job = Job.load(args[0]);
        Result expected = Result.onJava(job);
        String[] options = Arrays.copyOfRange(args, 2, args.length);
        switch (args[1]) {
            case "java" -> expected.lines().forEach(System.out::println);
            case "run" -> compare(Processes.ATOLL_RUN, job.program().withOptions(options),
                    List.of(job.newFolder()), expected);
            case "isolates" -> {
                try (Server server = new Server().inMode(List.of(options))) {
                    compare(server, job.program(), List.of(job.newFolder(), job.newFolder()), expected);
                }
            }
            case "relay" -> {
                try (Relay relay = new Relay(List.of(options))) {
                    Path folder = job.newFolder();
                    Result.of(relay.run(job.program(), folder), folder).requireSameAs(expected);
                }
            }
            default -> throw new IllegalArgumentException("unknown host " + args[1]);
        }
    }

    static void compare(Host host, Program program, List<Path> folders, Result expected) throws Exception {
        List<Host.Running> copies = new ArrayList<>();
        for (Path folder : folders) {
            copies.add(host.start(program, folder));
        }
        for (int i = 0; i < copies.size(); i++) {
            Result.of(copies.get(i), folders.get(i)).requireSameAs(expected);
        }
    }
}
