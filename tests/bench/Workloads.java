import driver.Job;
import driver.Processes;
import driver.Program;
import driver.Server;
import java.util.List;

/** How fast real programs run. */
final class Workloads {
    private Workloads() {}

    /** Each of Atoll's runs is the first on a new server. */
    static void longJob(String name, Scale scale, Report report) throws Exception {
        Job job = Job.load(scale.quick() ? name : name + "-long");
        Program program = job.program();
        double[] times = Samples.medians(scale.of(3, 1), List.of(
                () -> {
                    try (Server server = new Server()) {
                        return server.time(program, job.newFolder());
                    }
                },
                () -> Processes.JAVA.time(program.withOptions("-Xint"), job.newFolder()),
                () -> Processes.JAVA.time(program, job.newFolder())));
        report.add(job.name(), Report.Unit.NANOSECONDS, times[0], times[1], "java -Xint", "1.25");
        report.add(job.name(), Report.Unit.NANOSECONDS, times[0], times[2], "java", "");
    }

    static void records(Scale scale, Report report) throws Exception {
        Job job = Job.load("ecj");
        try (Server server = new Server()) {
            List<Samples.Trial> trials = List.of(
                    () -> server.time(job.program(), job.newFolder()),
                    () -> server.time(job.program().withOptions("-Xrecords:off"), job.newFolder()));
            Samples.medians(scale.of(2, 1), trials);
            double[] times = Samples.medians(scale.of(30, 1), trials);
            report.add("ecj's short job, recording timings", Report.Unit.NANOSECONDS, times[0], times[1],
                    "-Xrecords:off", "1.02");
        }
    }
}
