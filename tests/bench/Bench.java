import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** scripts/bench: runs the chosen sections, and prints each figure beside its peer's. */
public class Bench {
    interface Measurement {
        void run(Scale scale, Report report) throws Exception;
    }

    interface ServiceMeasurement {
        void run(List<String> services, Scale scale, Report report) throws Exception;
    }

    record Section(String about, Measurement measurement) {}

    private static final Map<String, Section> SECTIONS = new LinkedHashMap<>();

    static {
        SECTIONS.put("hello", new Section("short programs, from the request to the exit", StartUp::hello));
        SECTIONS.put("run", new Section("Hello under atoll run, from the start of its process to the exit", StartUp::run));
        SECTIONS.put("java", new Section("Hello through atoll java, from the start of its process to the exit", Commands::hello));
        SECTIONS.put("builds", new Section("the 10th Maven build and kotlinc, with Atoll's JAVA_HOME", Commands::builds));
        SECTIONS.put("cells", new Section("Hello in a new cell, and the memory of one more cell", Cells::measure));
        SECTIONS.put("release", new Section("Hello and one more sleeper, with the JDK as the default and in its cell", Releases::measure));
        SECTIONS.put("virtual", new Section("virtual threads: parked, handing off and serving; from Java 21 on", VirtualThreads::measure));
        SECTIONS.put("rate", new Section("short runs completed each second", StartUp::rate));
        SECTIONS.put("density", new Section("memory and start time of sleeping isolates", Density::sleepers));
        SECTIONS.put("servers", new Section("memory and first reply of HTTP servers", Density::servers));
        SECTIONS.put("churn", new Section("what loading and unloading leaves behind", Density::churn));
        SECTIONS.put("long", new Section("the long jobs of ecj, Rhino and H2, on a new server", Workloads::longJobs));
        SECTIONS.put("int", new Section("the same jobs, interpreted", Workloads::interpreted));
        SECTIONS.put("warm", new Section("short compiler jobs, after 20 earlier runs", Workloads::shortJobs));
        SECTIONS.put("kernels", new Section("small loads of many kinds, in the steady state", SteadyState::kernels));
        SECTIONS.put("foreign", new Section("downcalls, upcalls and memory segments; from Java 21 on", SteadyState::foreign));
        SECTIONS.put("jetty", new Section("warm Jetty, under wrk", SteadyState::jetty));
        SECTIONS.put("pauses", new Section("the collector's pauses, with 256 MiB live", SteadyState::pauses));
        SECTIONS.put("unload", new Section("unloading programs that resist it", Quotas::unload));
        SECTIONS.put("beside", new Section("a neighbour's latency beside a greedy program", Quotas::neighbour));
        SECTIONS.put("soak", new Section("100,000 kills at random moments; runs only if named", Quotas::soak));
        SECTIONS.put("records", new Section("the cost of class records and the profile, for a short job", Starts::jobs));
        SECTIONS.put("planted", new Section("how closely planted delays are found", Starts::planted));
        SECTIONS.put("api", new Section("API requests each second, under wrk", Api::requests));
        SECTIONS.put("history", new Section("a query with 5 million class records stored", Api::history));
    }

    /** A section that measures every service, and for each service one that is not listed. */
    private static void putServices(String name, String about, ServiceMeasurement measurement) throws IOException {
        List<String> all = Service.names();
        SECTIONS.put(name, new Section(about, (scale, report) -> measurement.run(all, scale, report)));
        for (String one : all) {
            SECTIONS.put(name + ":" + one, new Section(about + ": " + one,
                    (scale, report) -> measurement.run(List.of(one), scale, report)));
        }
    }

    public static void main(String[] args) throws Exception {
        putServices("services", "real services: awake, asleep and restored", (names, scale, report) -> {
            Services.measure(names, scale, report);
            Snapshots.measure(names, scale, report);
        });
        putServices("snapshots", "the last part of that; runs only if named", Snapshots::measure);
        putServices("distinct", "a restart with 200 different snapshots; runs only if named", Snapshots::measureDistinct);
        putServices("starts", "how much of real services' starts is explained, and the cost of that", Starts::services);
        putServices("restart", "the first reply after a restart with 200 real services; runs only if named", Restart::measure);
        putServices("thousand", "1,000 real services in one server; runs only if named", Thousand::measure);
        List<String> listed = SECTIONS.keySet().stream().filter(name -> !name.contains(":")).toList();

        List<String> chosen = new ArrayList<>(List.of(args));
        Scale scale = new Scale(chosen.remove("--quick"));
        if (!SECTIONS.keySet().containsAll(chosen)) {
            System.err.println("Usage: scripts/bench [--releases RELEASE,...] [--quick] [SECTION...]\n");
            System.err.println("--releases runs the sections on each of those releases of Java, beside its own java (17).");
            System.err.println("--quick uses small counts: it checks the benchmarks, and measures nothing well.\n");
            listed.forEach(name -> System.err.printf("  %-8s %s%n", name, SECTIONS.get(name).about()));
            System.err.println("\nA section on real services may be given as SECTION:NAME, with one of " + String.join(", ", Service.names()) + ".");
            System.exit(chosen.contains("--help") ? 0 : 2);
        }

        if (chosen.isEmpty()) {
            chosen.addAll(listed);
            chosen.removeAll(List.of("soak", "snapshots", "distinct", "restart", "thousand"));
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
