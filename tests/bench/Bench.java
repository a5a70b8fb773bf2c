import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** scripts/bench: runs the chosen sections, and prints each figure beside its peer's. */
public class Bench {
    interface Measurement {
        void run(Scale scale, Report report) throws Exception;
    }

    record Section(String about, Measurement measurement) {}

    private static final Map<String, Section> SECTIONS = new LinkedHashMap<>();

    static {
        SECTIONS.put("hello", new Section("short programs, from the request to the exit", StartUp::hello));
        SECTIONS.put("rate", new Section("short runs completed each second", StartUp::rate));
        SECTIONS.put("density", new Section("memory and start time of sleeping isolates", Density::sleepers));
        SECTIONS.put("servers", new Section("memory and first reply of HTTP servers", Density::servers));
        SECTIONS.put("churn", new Section("what loading and unloading leaves behind", Density::churn));
        SECTIONS.put("long", new Section("the long jobs of ecj, Rhino and H2, on a new server", Workloads::longJobs));
        SECTIONS.put("int", new Section("the same jobs, interpreted", Workloads::interpreted));
        SECTIONS.put("warm", new Section("short compiler jobs, after 20 earlier runs", Workloads::shortJobs));
        SECTIONS.put("kernels", new Section("small loads of many kinds, in the steady state", SteadyState::kernels));
        SECTIONS.put("jetty", new Section("warm Jetty, under wrk", SteadyState::jetty));
        SECTIONS.put("pauses", new Section("the collector's pauses, with 256 MiB live", SteadyState::pauses));
        SECTIONS.put("unload", new Section("unloading programs that resist it", Quotas::unload));
        SECTIONS.put("beside", new Section("a neighbour's latency beside a greedy program", Quotas::neighbour));
        SECTIONS.put("soak", new Section("100,000 kills at random moments; runs only if named", Quotas::soak));
        SECTIONS.put("records", new Section("the cost of recording class timings", Workloads::records));
        SECTIONS.put("api", new Section("API requests each second, under wrk", Api::requests));
        SECTIONS.put("history", new Section("a query with 5 million class records stored", Api::history));
    }

    public static void main(String[] args) throws Exception {
        List<String> chosen = new ArrayList<>(List.of(args));
        Scale scale = new Scale(chosen.remove("--quick"));
        if (!SECTIONS.keySet().containsAll(chosen)) {
            System.err.println("Usage: scripts/bench [--quick] [SECTION...]\n");
            System.err.println("--quick uses small counts: it checks the benchmarks, and measures nothing well.\n");
            SECTIONS.forEach((name, section) -> System.err.printf("  %-8s %s%n", name, section.about()));
            System.exit(chosen.contains("--help") ? 0 : 2);
        }

        if (chosen.isEmpty()) {
            chosen.addAll(SECTIONS.keySet());
            chosen.remove("soak");
        }

        Report report = new Report();
        try {
            for (String name : chosen) {
                System.err.println("Measuring " + SECTIONS.get(name).about());
                SECTIONS.get(name).measurement().run(scale, report);
            }
        } finally {
            System.out.printf("%n%s, %d cores; Java %s%n%n", Proc.processor(),
                    Runtime.getRuntime().availableProcessors(), Runtime.version());
            report.print();
        }
    }
}
