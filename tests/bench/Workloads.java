import driver.Job;
import driver.Processes;
import driver.Program;
import driver.Server;
import java.util.ArrayList;
import java.util.List;

/** How fast real programs run. */
final class Workloads {
    private Workloads() {}

    static void longJobs(Scale scale, Report report) throws Exception {
        report.addTimes(timeLongJobs(scale.of(3, 1), scale), "java", "1.5", "1.0");
    }

    /** Interpreters are slow and steady, so one round will do. */
    static void interpreted(Scale scale, Report report) throws Exception {
        report.addTimes(timeLongJobs(1, scale, "-Xint"), "java -Xint", "1.25", "");
    }

    /** Each of Atoll's runs is the first on a new server. */
    private static List<Report.Pair> timeLongJobs(int rounds, Scale scale, String... options) throws Exception {
        List<Report.Pair> pairs = new ArrayList<>();
        for (String name : List.of("ecj", "rhino", "h2")) {
            Job job = Job.load(scale.quick() ? name : name + "-long");
            Program program = job.program().withOptions(options);
            double[] times = Samples.medians(rounds, List.of(
                    () -> {
                        try (Server server = new Server()) {
                            return server.time(program, job.newFolder());
                        }
                    },
                    () -> Processes.JAVA.time(program, job.newFolder())));
            pairs.add(new Report.Pair((job.name() + " " + String.join(" ", options)).strip(), times[0], times[1]));
        }
        return pairs;
    }

    /** The runs that count are the five after the twentieth. */
    static void shortJobs(Scale scale, Report report) throws Exception {
        for (String name : List.of("ecj", "javac")) {
            Job job = Job.load(name);
            try (Server server = new Server()) {
                Samples.Trial isolate = () -> server.time(job.program(), job.newFolder());
                Samples.median(scale.of(20, 1), isolate);
                double atoll = Samples.median(scale.of(5, 1), isolate);
                double java = Samples.median(scale.of(5, 1), () -> Processes.JAVA.time(job.program(), job.newFolder()));
                report.add(name + "'s short job, after 20 runs", Report.Unit.NANOSECONDS, atoll, java, "java", "1/5");
            }
        }
    }
}
