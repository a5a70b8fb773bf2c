import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** A thousand real services in one server, with the default settings of Atoll and the kernel. */
final class Thousand {
    private static final int STARTING_AT_ONCE = 2, REQUESTS = 5;

    private Thousand() {}

    static void measure(List<String> names, Scale scale, Report report) throws Exception {
        List<Service> services = Service.load(names);
        int total = scale.of(1000, 30);
        double java = 0;
        for (Service service : services) {
            try (JavaCopies copies = new JavaCopies()) {
                java += copies.start(service, List.of(), scale).total() / (double) services.size();
            }
        }

        try (Fleet fleet = new Fleet(scale)) {
            fill(fleet, services, total, report);
            try {
                fleet.awaitSleep();
            } catch (Fleet.WrongState wrong) {
                report.note("The figures for idle services include some that are awake: " + wrong.getMessage());
            }
            report.add("Services running", Report.Unit.COUNT, fleet.copies.size(), total, "those asked for", "1");
            measureIdle(fleet, java, scale, report);
            report.add("Services that then answer correctly", Report.Unit.COUNT, countAnswers(fleet, report), total,
                    "those asked for", "1");
        }
    }

    /** Stops at the first that fails, so that those before it are still measured. */
    private static void fill(Fleet fleet, List<Service> services, int total, Report report) throws Exception {
        AtomicInteger next = new AtomicInteger(), done = new AtomicInteger();
        Callable<Void> starter = () -> {
            try {
                for (int i = next.getAndIncrement(); i < total; i = next.getAndIncrement()) {
                    fleet.add(services.get(i % services.size()), REQUESTS);
                    int count = done.incrementAndGet();
                    if (count % 10 == 0) {
                        System.err.printf("  %,d of %,d have started; PSS %s%n", count, total,
                                Report.Unit.BYTES.show(fleet.proc().pss()));
                    }
                }
                return null;
            } finally {
                next.set(total);
            }
        };
        ExecutorService starters = Executors.newFixedThreadPool(STARTING_AT_ONCE);
        List<Future<Void>> outcomes = starters.invokeAll(Collections.nCopies(STARTING_AT_ONCE, starter));
        starters.shutdown();
        for (Future<Void> outcome : outcomes) {
            try {
                outcome.get();
            } catch (ExecutionException failure) {
                report.note("A service did not start: " + failure.getCause());
            }
        }
    }

    private static void measureIdle(Fleet fleet, double javaEach, Scale scale, Report report) throws Exception {
        int seconds = scale.of(60, 5), count = fleet.copies.size();
        System.err.println("  Leaving them idle for " + seconds + " s");
        Proc proc = fleet.proc();
        long start = System.nanoTime(), cpuBefore = proc.cpuNanos();
        Thread.sleep(seconds * 1000L);
        double share = (proc.cpuNanos() - cpuBefore) / (double) (System.nanoTime() - start);
        Footprint footprint = fleet.footprint();
        System.err.println("  The server takes " + footprint);

        report.add("Services hibernated", Report.Unit.COUNT, fleet.countAsleep(), count, "those running", "1");
        report.add("Memory of the whole server, idle", Report.Unit.BYTES, footprint.total(), javaEach * count,
                "java's mean, times " + count, "4 GiB");
        report.add("Processor time, idle for " + seconds + " s", Report.Unit.PERCENT, share, 1, "one core", "5%");
        report.add("Threads", Report.Unit.COUNT, proc.threads(), sysctl("kernel/pid_max"), "kernel.pid_max", "");
        report.add("Mappings", Report.Unit.COUNT, proc.mappings(), sysctl("vm/max_map_count"), "vm.max_map_count", "");
    }

    private static int countAnswers(Fleet fleet, Report report) {
        List<String> failures = new ArrayList<>();
        int asked = 0;
        for (Service.Copy<?> copy : fleet.copies) {
            try {
                copy.ask(1);
            } catch (IOException failure) {
                failures.add(copy.service().title() + " at " + copy.url() + ": " + failure);
            }
            if (++asked % 100 == 0) {
                System.err.printf("  %,d have been asked again%n", asked);
            }
        }
        failures.stream().limit(5).forEach(report::note);
        return asked - failures.size();
    }

    private static long sysctl(String name) throws IOException {
        return Long.parseLong(Files.readAllLines(Path.of("/proc/sys", name)).get(0));
    }
}
