import com.google.gson.JsonObject;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** The benchmarks of isolation: how soon a program is gone, and what it does to a neighbour. */
final class Quotas {
    private static final int SOAK_CLIENTS = 4;

    private Quotas() {}

    private static long p99(LongStream samples) {
        long[] sorted = samples.sorted().toArray();
        return sorted[(int) Math.ceil(sorted.length * 0.99) - 1];
    }

    static void unload(Scale scale, Report report) throws Exception {
        LongStream.Builder all = LongStream.builder(), idle = LongStream.builder();
        Random random = new Random(1);
        String slowest = "";
        long longest = 0;
        List<String> names = new ArrayList<>(Holdouts.STUBBORN);
        names.addAll(Holdouts.MEDDLERS);
        try (Neighbourhood hood = new Neighbourhood(List.of()); Holdouts holdouts = new Holdouts(hood)) {
            for (int round = 0; round < scale.of(6, 1); round++) {
                for (String name : names) {
                    Server.Isolate isolate = Holdouts.STUBBORN.contains(name) ? holdouts.stubborn(name)
                            : holdouts.meddler(name, Project.newFolder());
                    Thread.sleep(random.nextInt(30));
                    long time = timeToStop(isolate);
                    all.add(time);
                    if (time > longest) {
                        longest = time;
                        slowest = name;
                    }
                    idle.add(timeToStop(holdouts.stubborn("park")));
                }
            }
        }
        long peer = p99(idle.build());
        report.add("Unloading a program that resists, p99", Report.Unit.NANOSECONDS, p99(all.build()), peer,
                "one that is parked", "50 ms");
        report.add("The slowest of those (" + slowest + ")", Report.Unit.NANOSECONDS, longest, peer,
                "one that is parked", "");
    }

    private static long timeToStop(Server.Isolate isolate) throws Exception {
        long start = System.nanoTime();
        isolate.stop();
        return System.nanoTime() - start;
    }

    static void neighbour(Scale scale, Report report) throws Exception {
        Map<String, LongStream.Builder> latencies = Map.of("alone", LongStream.builder(), "thrash",
                LongStream.builder(), "spinMany", LongStream.builder());
        int millis = scale.of(2000, 100);
        try (Neighbourhood hood = new Neighbourhood(List.of())) {
            load(hood, millis, LongStream.builder());
            for (int round = 0; round < scale.of(3, 1); round++) {
                load(hood, millis, latencies.get("alone"));
                for (String name : List.of("thrash", "spinMany")) {
                    Server.Isolate hog = hood.start("Stubborn", name, null,
                            Map.of("cpu_percent", 25, "heap_bytes", 32 * Neighbourhood.MIB));
                    hog.awaitLine("ready");
                    load(hood, millis, latencies.get(name));
                    hog.stop();
                }
            }
        }
        long alone = p99(latencies.get("alone").build());
        report.add("A neighbour's p99 beside a full heap, at 25%", Report.Unit.NANOSECONDS,
                p99(latencies.get("thrash").build()), alone, "alone", "2");
        report.add("A neighbour's p99 beside 100 spinning threads, at 25%", Report.Unit.NANOSECONDS,
                p99(latencies.get("spinMany").build()), alone, "alone", "2");
    }

    /** Asks about once a millisecond, so that a stall weighs more than among back-to-back requests. */
    private static void load(Neighbourhood hood, int millis, LongStream.Builder latencies) throws Exception {
        byte[] request = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.US_ASCII);
        byte[] buffer = new byte[1024];
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), hood.port)) {
            InputStream in = socket.getInputStream();
            long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
            for (long start; (start = System.nanoTime()) < end; LockSupport.parkNanos(1_000_000)) {
                socket.getOutputStream().write(request);
                for (int size = 0; !new String(buffer, 0, size, StandardCharsets.US_ASCII).endsWith("\r\n\r\nok");) {
                    int count = in.read(buffer, size, buffer.length - size);
                    Neighbourhood.require(count > 0, "the neighbour lost a request");
                    size += count;
                }
                latencies.add(System.nanoTime() - start);
            }
        }
    }

    static void soak(Scale scale, Report report) throws Exception {
        int cycles = scale.of(100_000, 2000), early = cycles / 5;
        try (Neighbourhood hood = new Neighbourhood(List.of()); Holdouts holdouts = new Holdouts(hood)) {
            long[] before = cycle(hood, holdouts, early, scale), after = null;
            for (int done = early; done < cycles; done += early) {
                after = cycle(hood, holdouts, early, scale);
                System.err.printf("%,d: PSS, threads, descriptors, mappings %s%n", done + early, Arrays.toString(after));
            }
            Density.reportGrowth(report, " after %,d random kills".formatted(cycles), after, before, early);
        }
    }

    private static long[] cycle(Neighbourhood hood, Holdouts holdouts, int times, Scale scale) throws Exception {
        String state = hood.ask("/state");
        Path folder = Project.newFolder();
        Callable<Void> client = () -> {
            for (int i = 0; i < times / SOAK_CLIENTS; i++) {
                killAtRandom(hood, holdouts, folder);
                Neighbourhood.require(i % 100 != 0 || hood.ask("/state").equals(state), "the neighbour changed");
            }
            return null;
        };
        ExecutorService clients = Executors.newFixedThreadPool(SOAK_CLIENTS);
        try {
            for (Future<Void> each : clients.invokeAll(Collections.nCopies(SOAK_CLIENTS, client))) {
                each.get();
            }
        } finally {
            clients.shutdown();
        }
        return Density.holdings(hood.server, scale);
    }

    /** Lifetimes are spread evenly over the powers of two from 16 microseconds to 32 ms. */
    private static void killAtRandom(Neighbourhood hood, Holdouts holdouts, Path folder) throws Exception {
        Random random = ThreadLocalRandom.current();
        Server.Isolate isolate = switch (random.nextInt(4)) {
            case 0 -> hood.server.start(Program.app(pick(random, List.of("Hello", "HelloStreams", "Counter"))), null);
            case 1 -> holdouts.startMeddler(pick(random, Holdouts.MEDDLERS), folder);
            default -> holdouts.startStubborn(pick(random, Holdouts.STUBBORN));
        };
        LockSupport.parkNanos((long) Math.pow(2, random.nextDouble(14, 25)));
        JsonObject record = hood.server.call("DELETE", isolate.path() + "?grace=" + pick(random, List.of("0", "0", "0.002")));
        boolean isClean = record.get("reason").isJsonNull()
                || record.get("reason").getAsString().equals("memory ran short while it shut down");
        Neighbourhood.require(record.get("state").getAsString().equals("unloaded") && isClean, record);
    }

    private static String pick(Random random, List<String> names) {
        return names.get(random.nextInt(names.size()));
    }
}
