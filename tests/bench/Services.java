import driver.Http;
import driver.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What a real service costs while it is awake and while it sleeps, and how soon it wakes.
 *
 * <p>Each experiment has a server to itself. Those that wait for sleep run beside the rest, which
 * a Footprint does not notice, and all take turns at work that needs the processors.
 */
final class Services {
    private static final Lock PROCESSORS = new ReentrantLock(true);

    private enum Peer {
        DEFAULT("java"),
        SMALL("small java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

        final String title;
        final List<String> flags;

        Peer(String title, String... flags) {
            this.title = title;
            this.flags = List.of(flags);
        }
    }

    private enum Measure {
        FIRST("awake, the first copy", Report.Unit.BYTES, "1/2"),
        ONE_MORE("awake, one more copy", Report.Unit.BYTES, "1/6"),
        ONE_MORE_ASLEEP("asleep, one more copy", Report.Unit.BYTES, "1/25"),
        ALONE("asleep, sharing no class, on an empty server", Report.Unit.BYTES, "1/25"),
        ALONE_ON_USED("asleep, sharing no class, on a used server", Report.Unit.BYTES, "1/25"),
        WAKE("first reply after sleep, against a start", Report.Unit.NANOSECONDS, "1/30"),
        RATE("warm", Report.Unit.PER_SECOND, ""),
        RATE_AFTER_SLEEP("warm, after a sleep", Report.Unit.PER_SECOND, "");

        final String title;
        final Report.Unit unit;
        final String goal;

        Measure(String title, Report.Unit unit, String goal) {
            this.title = title;
            this.unit = unit;
            this.goal = goal;
        }
    }

    private interface Work {
        void run() throws Exception;
    }

    private final Service service;
    private final Scale scale;
    private final Report report;
    private final Map<Measure, Double> figures = new ConcurrentHashMap<>();

    /** A peer has one figure of each unit. */
    private final Map<Peer, Map<Report.Unit, Double>> peers = new ConcurrentHashMap<>();

    private Services(Service service, Scale scale, Report report) {
        this.service = service;
        this.scale = scale;
        this.report = report;
    }

    static int requests(Scale scale) {
        return scale.of(200, 10);
    }

    static void measure(List<String> names, Scale scale, Report report) throws Exception {
        List<Services> all = Service.load(names).stream().map(each -> new Services(each, scale, report)).toList();
        List<Future<?>> sleepers = new ArrayList<>();
        try {
            for (Services each : all) {
                sleepers.add(each.inBackground("on an empty server", each::onEmptyServer));
                sleepers.add(each.inBackground("on a used server", each::onUsedServer));
            }
            for (Services each : all) {
                for (Peer peer : Peer.values()) {
                    inTurn(() -> each.onJava(peer));
                }
                inTurn(() -> each.attempt("under load", each::keptAwake));
            }
            for (Future<?> sleeper : sleepers) {
                sleeper.get();
            }
        } finally {
            addRows(all, report);
        }
    }

    private void onJava(Peer peer) throws Exception {
        try (JavaCopies copies = new JavaCopies()) {
            Footprint mean = copies.start(service, peer.flags, scale);
            progress("on " + peer.title, mean);
            Service.Copy<?> copy = copies.first();
            double rate = peer == Peer.DEFAULT ? copy.patientRequestRate(scale) : copy.requestRate(scale);
            peers.put(peer, Map.of(Report.Unit.BYTES, (double) mean.total(),
                    Report.Unit.NANOSECONDS, copies.firstReplyNanos(),
                    Report.Unit.PER_SECOND, rate));
        }
    }

    private void keptAwake() throws Exception {
        try (Fleet fleet = new Fleet(scale)) {
            fleet.addSleepless(service, requests(scale));
            Footprint one = awake(fleet);
            for (int i = 0; i < furtherCopies(); i++) {
                fleet.addSleepless(service, requests(scale));
            }
            recordGrowth(Measure.ONE_MORE, awake(fleet).since(one, furtherCopies()));

            Service.Copy<Server.Isolate> copy = fleet.copies.get(0);
            record(Measure.RATE, copy.requestRate(scale));
            // With no other copy, the classes and profiles may go to disk too.
            while (fleet.copies.size() > 1) {
                fleet.copies.remove(1).running().stop();
            }
            fleet.hibernate(copy.running());
            Density.settle(scale);
            record(Measure.RATE_AFTER_SLEEP, copy.requestRate(scale));
        }
    }

    private void onEmptyServer() throws Exception {
        try (Fleet fleet = new Fleet(scale)) {
            Density.settle(scale);
            Footprint empty = fleet.footprint();
            progress("its empty server", empty);
            inTurn(() -> {
                fleet.add(service, requests(scale));
                recordGrowth(Measure.FIRST, awake(fleet).since(empty, 1));
            });
            Footprint one = asleep(fleet);
            recordLessJdkClasses(Measure.ALONE, one.since(empty, 1));

            inTurn(() -> {
                for (int i = 0; i < furtherCopies(); i++) {
                    fleet.add(service, requests(scale));
                }
            });
            recordGrowth(Measure.ONE_MORE_ASLEEP, asleep(fleet).since(one, furtherCopies()));

            long[] wakes = new long[scale.of(3, 1)];
            for (int i = 0; i < wakes.length; i++) {
                wakes[i] = wake(fleet, fleet.copies.get(i));
            }
            record(Measure.WAKE, Samples.median(wakes));
        }
    }

    /**
     * Leaves out what a server pays once, whatever it runs, such as its threads and the database's
     * cache. To that end a small HTTP server has run in it, which has no library but the JDK.
     */
    private void onUsedServer() throws Exception {
        try (Fleet fleet = new Fleet(scale)) {
            inTurn(() -> {
                for (int run = 0; run < scale.of(5, 1); run++) {
                    Server.Isolate counter = fleet.server.start(Density.COUNTER, null);
                    int port = Integer.parseInt(counter.awaitLine("listening on "));
                    for (int i = 0; i < requests(scale); i++) {
                        Http.count(port);
                    }
                    counter.stop();
                }
            });
            // As long as the service will have, so that nothing given back late is credited to it.
            Thread.sleep(scale.of(90_000, 1000));
            Footprint used = fleet.footprint();
            progress("its used server", used);
            inTurn(() -> fleet.add(service, requests(scale)));
            recordLessJdkClasses(Measure.ALONE_ON_USED, asleep(fleet).since(used, 1));
        }
    }

    private Footprint awake(Fleet fleet) throws Exception {
        Density.settle(scale);
        Footprint footprint = fleet.footprint();
        fleet.requireAsleep(0, "just after their requests");
        return footprint;
    }

    private Footprint asleep(Fleet fleet) throws Exception {
        fleet.awaitSleep();
        Thread.sleep(scale.of(60_000, 1000));
        Footprint footprint = fleet.footprint();
        fleet.requireAsleep(fleet.copies.size(), "at the end of their sleep");
        return footprint;
    }

    /** All copies must sleep, or one would hold the classes in memory for the others. */
    private long wake(Fleet fleet, Service.Copy<Server.Isolate> copy) throws Exception {
        fleet.awaitSleep();
        Density.settle(scale);
        PROCESSORS.lock();
        try {
            fleet.requireAsleep(fleet.copies.size(), "before the request");
            long cached = fleet.pagingFiles().dropFromCache();
            long start = System.nanoTime();
            copy.ask(1);
            long elapsed = System.nanoTime() - start;
            String outcome = "woke in %s, with %s of the paging files of %d copies still cached".formatted(
                    Report.Unit.NANOSECONDS.show(elapsed), Report.Unit.BYTES.show(cached), fleet.copies.size());
            report.note(service.title() + " " + outcome);
            return elapsed;
        } finally {
            PROCESSORS.unlock();
        }
    }

    private int furtherCopies() {
        return scale.of(6, 1);
    }

    private static void inTurn(Work work) throws Exception {
        PROCESSORS.lock();
        try {
            work.run();
        } finally {
            PROCESSORS.unlock();
        }
    }

    private void attempt(String experiment, Work work) throws Exception {
        try {
            work.run();
        } catch (Fleet.WrongState wrong) {
            progress(experiment, wrong.getMessage());
            report.note("Figures are missing for %s %s: %s".formatted(service.title(), experiment, wrong.getMessage()));
        }
    }

    private Future<?> inBackground(String experiment, Work work) {
        FutureTask<Void> task = new FutureTask<>(() -> {
            attempt(experiment, work);
            return null;
        });
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private void record(Measure measure, double figure) {
        figures.put(measure, figure);
        progress(measure.title, measure.unit.show(figure));
    }

    private void recordGrowth(Measure measure, Footprint growth) {
        figures.put(measure, (double) growth.total());
        progress(measure.title, growth);
    }

    private void recordLessJdkClasses(Measure measure, Footprint growth) {
        figures.put(measure, (double) growth.total() - growth.jdkClasses());
        progress(measure.title + ", before the JDK's classes are taken off", growth);
    }

    private void progress(String what, Object figure) {
        System.err.println("  " + service.title() + ", " + what + ": " + figure);
    }

    /** The goals are for java with its default flags. */
    private static void addRows(List<Services> all, Report report) {
        for (Peer peer : Peer.values()) {
            boolean hasGoals = peer == Peer.DEFAULT;
            for (Measure measure : Measure.values()) {
                List<Report.Pair> pairs = all.stream().map(each -> each.pair(measure, peer)).toList();
                report.addEach(pairs, measure.unit, peer.title, hasGoals ? measure.goal : "");
                if (measure == Measure.ONE_MORE_ASLEEP) {
                    report.addMean(pairs, measure.unit, peer.title, hasGoals ? "1/50" : "");
                }
            }
        }
        report.note(Peer.SMALL.title + " is java " + String.join(" ", Peer.SMALL.flags));
    }

    private Report.Pair pair(Measure measure, Peer peer) {
        return new Report.Pair(service.title() + ": " + measure.title, figures.getOrDefault(measure, Double.NaN),
                peers.getOrDefault(peer, Map.of()).getOrDefault(measure.unit, Double.NaN));
    }
}
