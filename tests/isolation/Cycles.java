import com.google.gson.JsonObject;
import driver.Program;
import driver.Project;
import driver.Server;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongUnaryOperator;

/**
 * Cycles COUNT SEED [VM_OPTION...]: services sleep and wake COUNT times, while several clients ask,
 * collect, inspect, restart and unload them at random. Every answer must be that of a copy of the
 * service's state on java, and what the server holds must level off.
 */
public class Cycles {
    private static final int CLIENTS = 3, ROUNDS = 8, WARMING_ROUNDS = 3;
    private static final long MIB = Neighbourhood.MIB;
    private static final boolean IS_SANITIZED = "ON".equals(System.getProperty("sanitize"));
    private static final Path TENANTS = Project.BUILD.resolve("tenants.jar");

    /** For each service and client. One heap is larger than what is moved to disk at once. */
    private static final int[] BALLAST_MIB = {1, 0, 0, 0, 12};

    /** This service lives throughout, so that what only its end would free counts as a leak. */
    private static final int ELDER = 0;

    private final Server server;
    private final ClassLoader tenants = new URLClassLoader(new URL[] {TENANTS.toUri().toURL()});
    private final AtomicReferenceArray<Service> services = new AtomicReferenceArray<>(BALLAST_MIB.length);
    private final AtomicLong cycles = new AtomicLong();

    /** What the server holds, with only the elder running. */
    private record Holdings(long descriptors, long mappings, long threads, long diskBytes, long memoryBytes) {
        Holdings max(Holdings other) {
            return new Holdings(Math.max(descriptors, other.descriptors), Math.max(mappings, other.mappings),
                    Math.max(threads, other.threads), Math.max(diskBytes, other.diskBytes),
                    Math.max(memoryBytes, other.memoryBytes));
        }

        /** The sanitizers hold on to freed memory, and look for leaks themselves. */
        boolean isLevelWith(Holdings earlier) {
            boolean isMemoryLevel = mappings <= earlier.mappings + 32 && memoryBytes <= earlier.memoryBytes + 8 * MIB;
            return descriptors <= earlier.descriptors + 4 && threads <= earlier.threads + 2
                    && diskBytes <= earlier.diskBytes + 8 * MIB && (isMemoryLevel || IS_SANITIZED);
        }
    }

    /** One run of a Keeper. */
    private final class Service {
        final Server.Isolate isolate;
        final int port;
        final AtomicBoolean isEnding = new AtomicBoolean();
        final AtomicLong wakes = new AtomicLong();
        final Socket[] sockets = new Socket[CLIENTS];
        final LongUnaryOperator[] copies = new LongUnaryOperator[CLIENTS];

        Service(int index, Server.Isolate isolate) throws Exception {
            this.isolate = isolate;
            port = Integer.parseInt(isolate.awaitLine("listening on "));
            for (int i = 0; i < CLIENTS; i++) {
                copies[i] = (LongUnaryOperator) tenants.loadClass("Hoard").getConstructor(int.class)
                        .newInstance(BALLAST_MIB[index]);
            }
        }

        void ask(int client, long seed) throws IOException {
            if (sockets[client] == null) {
                sockets[client] = new Socket(InetAddress.getLoopbackAddress(), port);
                sockets[client].setTcpNoDelay(true);
                sockets[client].setSoTimeout((int) TimeUnit.MINUTES.toMillis(2));
                sockets[client].getOutputStream().write(ByteBuffer.allocate(Integer.BYTES).putInt(client).array());
            }
            sockets[client].getOutputStream().write(ByteBuffer.allocate(Long.BYTES).putLong(seed).array());
            long answer = new DataInputStream(sockets[client].getInputStream()).readLong();
            Neighbourhood.require(answer == copies[client].applyAsLong(seed), isolate.path() + " has a wrong checksum");
        }

        void hangUp(int client) throws IOException {
            if (sockets[client] != null) {
                sockets[client].close();
            }
            sockets[client] = null;
        }

        JsonObject call(String method, String action) throws IOException {
            return server.call(method, isolate.path() + action);
        }

        void hibernate() throws IOException {
            long now = call("POST", "/hibernate").get("wakes").getAsLong();
            cycles.addAndGet(Math.max(0, now - wakes.getAndAccumulate(now, Math::max)));
        }

        /** It must not have ended by itself. */
        void requireUnloaded() throws IOException {
            JsonObject record = call("GET", "");
            Neighbourhood.require(record.get("state").getAsString().equals("unloaded")
                    && record.get("reason").isJsonNull(), record + "\n" + isolate.finish());
        }
    }

    private Cycles(Server server) throws IOException {
        this.server = server;
    }

    public static void main(String[] args) throws Exception {
        Path config = Files.writeString(Project.newFolder().resolve("atoll.conf"), "[server]\nclass_cache_bytes = 2M\n");
        try (Server server = new Server(Project.newFolder(), "--config", config.toString())) {
            server.inMode(List.of(args).subList(2, args.length));
            new Cycles(server).run(Integer.parseInt(args[0]), new SplittableRandom(Long.parseLong(args[1])));
        }
    }

    private void run(int count, SplittableRandom random) throws Exception {
        load(ELDER);
        Holdings plateau = new Holdings(0, 0, 0, 0, 0);
        for (int round = 1; round <= ROUNDS; round++) {
            runRound((long) count * round / ROUNDS, random);
            Holdings held = awaitHoldings(round <= WARMING_ROUNDS ? null : plateau);
            plateau = round <= WARMING_ROUNDS ? plateau.max(held) : plateau;
            System.out.println(hibernation("wakes") + " cycles: " + held);
        }
        unload(services.get(ELDER));
        Neighbourhood.await("the files to go", () -> hibernation("disk_bytes") == 0 && hibernation("isolates") == 0);
        Neighbourhood.require(hibernation("failures") == 0, server.call("GET", "/v1/server"));
    }

    private long hibernation(String count) throws IOException {
        return server.call("GET", "/v1/server").getAsJsonObject("hibernation").get(count).getAsLong();
    }

    private void load(int index) throws Exception {
        Program keeper = new Program(List.of(TENANTS.toString()), "Keeper",
                List.of(Integer.toString(BALLAST_MIB[index])), List.of(), List.of());
        services.set(index, new Service(index, server.start(keeper, null,
                Map.of("name", "keeper-" + index, "idle_seconds", 1, "limits", Map.of("heap_bytes", 128 * MIB)))));
    }

    private void unload(Service service) throws IOException {
        service.isolate.stop();
        service.requireUnloaded();
    }

    private void runRound(long goal, SplittableRandom random) throws Exception {
        for (int i = ELDER + 1; i < services.length(); i++) {
            load(i);
        }
        CompletionService<Void> clients = new ExecutorCompletionService<>(work -> {
            Thread thread = new Thread(work);
            thread.setDaemon(true);
            thread.start();
        });
        for (int i = 0; i < CLIENTS; i++) {
            clients.submit(client(i, goal, random.split()));
        }
        for (int i = 0; i < CLIENTS; i++) {
            clients.take().get();
        }
        for (int i = ELDER + 1; i < services.length(); i++) {
            unload(services.get(i));
        }
    }

    private Callable<Void> client(int client, long goal, SplittableRandom random) {
        return () -> {
            while (cycles.get() < goal) {
                step(client, random);
            }
            return null;
        };
    }

    /** A step may fail only if another client has begun to end the service. */
    private void step(int client, SplittableRandom random) throws Exception {
        int index = random.nextInt(services.length());
        Service service = services.get(index);
        int choice = random.nextInt(400);
        if (choice < 2 && index != ELDER && !service.isEnding.getAndSet(true)) {
            replace(index, service, choice == 0);
            return;
        }
        try {
            use(service, client, choice, random);
        } catch (IOException e) {
            if (!service.isEnding.get()) {
                throw new AssertionError(service.call("GET", "") + "\n" + service.isolate.stderr(), e);
            }
        }
    }

    private void replace(int index, Service service, boolean restarts) throws Exception {
        if (restarts) {
            services.set(index, new Service(index, service.isolate.restart()));
            service.isolate.finish();
            service.requireUnloaded();
        } else {
            unload(service);
            load(index);
        }
    }

    private void use(Service service, int client, int choice, SplittableRandom random) throws IOException {
        if (choice < 10) {
            service.hangUp(client);
        } else if (choice < 22) {
            service.call("POST", "/gc");
        } else if (choice < 28) {
            requireMention(service, "/threads", "Keeper");
        } else if (choice < 34) {
            requireMention(service, "/heap", "java.lang.String");
        } else if (choice < 210) {
            service.hibernate();
        } else if (!service.isEnding.get()) { // Its port may be another's by now.
            for (int left = random.nextInt(1, 4); left > 0; left--) {
                service.ask(client, random.nextLong());
            }
        }
    }

    private static void requireMention(Service service, String action, String word) throws IOException {
        String answer = service.call("GET", action).toString();
        Neighbourhood.require(answer.contains(word) || service.isEnding.get(), action + ": " + answer);
    }

    /** With a plateau, gives the server time to come down to it. */
    private Holdings awaitHoldings(Holdings plateau) throws Exception {
        Proc proc = new Proc(server.pid());
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (true) {
            services.get(ELDER).call("POST", "/gc");
            services.get(ELDER).hibernate();
            Thread.sleep(600);
            Holdings held = new Holdings(proc.descriptors(), proc.mappings(), proc.threads(),
                    hibernation("disk_bytes"), proc.pss() + proc.pageTables());
            if (plateau == null || held.isLevelWith(plateau)) {
                return held;
            }
            Neighbourhood.require(System.nanoTime() < deadline, plateau + " has grown to " + held);
        }
    }
}
