import com.google.gson.JsonObject;
import driver.Host;
import driver.Project;
import driver.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * The ways in which programs hurt each other on shared hosts. The arguments are a group of tests
 * and VM options. Throughout, a neighbour must answer every request, and always in the same way.
 */
public class Isolation {
    private static final long MIB = Neighbourhood.MIB;
    private static final String NO_MEMORY = "java.lang.OutOfMemoryError";
    private static final String FAULT = "java.lang.InternalError";

    private final Neighbourhood hood;
    private final Holdouts holdouts;
    private final String state;
    private volatile boolean isOver;

    private Isolation(Neighbourhood hood, Holdouts holdouts) throws IOException {
        this.hood = hood;
        this.holdouts = holdouts;
        state = hood.ask("/state");
    }

    public static void main(String[] args) throws Exception {
        try (Neighbourhood hood = new Neighbourhood(List.of(args).subList(1, args.length));
                Holdouts holdouts = new Holdouts(hood)) {
            new Isolation(hood, holdouts).run(args[0]);
        }
    }

    private void run(String group) throws Exception {
        long threads = threads();
        FutureTask<Integer> traffic = new FutureTask<>(() -> {
            int requests = 0;
            for (; !isOver; requests++) {
                requireUndisturbed();
                Thread.sleep(25);
            }
            return requests;
        });
        new Thread(traffic).start();
        try {
            Isolation.class.getDeclaredMethod(group).invoke(this);
        } finally {
            isOver = true;
        }
        System.out.println("the neighbour answered " + traffic.get() + " requests");
        long before = hood.witness.stdout().length();
        requireUndisturbed();
        Neighbourhood.await("the neighbour's output", () -> hood.witness.stdout().length() > before);
        Neighbourhood.await("the tenants' threads to go", () -> threads() <= threads);
    }

    /** The server's threads, apart from the neighbour's. */
    private long threads() throws IOException {
        return new Proc(hood.server.pid()).threads() - hood.record(hood.witness).get("threads").getAsLong();
    }

    private static void require(boolean condition, Object complaint) {
        Neighbourhood.require(condition, complaint);
    }

    private void requireUndisturbed() throws IOException {
        String now = hood.ask("/state");
        require(now.equals(state), "the neighbour had\n" + state + "\nand now has\n" + now);
    }

    private void unload(String name, Server.Isolate isolate) throws Exception {
        System.out.println(name);
        JsonObject before = hood.record(isolate);
        if (!before.get("ended_at").isJsonNull()) {
            throw new AssertionError(name + " ended by itself: " + isolate.finish());
        }
        require(before.get("state").getAsString().equals("running"), before);
        requireUndisturbed();
        JsonObject record = hood.server.call("DELETE", isolate.path() + "?grace=0");
        require(record.get("state").getAsString().equals("unloaded") && record.get("exit_code").isJsonNull()
                && record.get("reason").isJsonNull(), record);
    }

    /** Whether the port and the file lock of Meddler.leaveOpen are to be had. */
    private static boolean isFree(Server.Isolate holder, Path cwd) throws Exception {
        int port = Integer.parseInt(holder.awaitLine("port "));
        try (FileChannel file = FileChannel.open(cwd.resolve("locked"), StandardOpenOption.WRITE)) {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return file.tryLock() != null;
        } catch (java.net.BindException inUse) {
            return false;
        }
    }

    void state() throws Exception {
        require(holdouts.startMeddler("exit", null).finish().status() == 3, "exit");
        require(holdouts.startMeddler("halt", null).finish().status() == 4, "halt");
        for (String name : Holdouts.MEDDLERS) {
            // The second must find the hooks and locks free that the first has taken.
            Server.Isolate first = holdouts.meddler(name, Project.newFolder());
            unload(name, holdouts.meddler(name, Project.newFolder()));
            unload(name, first);
        }

        Path cwd = Project.newFolder();
        Server.Isolate holder = holdouts.meddler("leaveOpen", cwd);
        require(!isFree(holder, cwd), "the port and the lock are not held");
        holder.stop();
        require(isFree(holder, cwd), "the port or the lock outlived its isolate");
    }

    void unload() throws Exception {
        for (String name : Holdouts.STUBBORN) {
            Server.Isolate isolate = holdouts.stubborn(name);
            unload(name, isolate);
            require(!name.equals("catchAll") || isolate.stdout().equals("ready\n"), "a handler ran");
        }

        Server.Isolate parent = holdouts.stubborn("awaitChild");
        String[] children = parent.awaitLine("children ").split(" ");
        parent.stop();
        for (String pid : children) {
            Neighbourhood.await("the end of process " + pid,
                    () -> ProcessHandle.of(Long.parseLong(pid)).flatMap(child -> child.info().command()).isEmpty());
        }

        Server.Isolate hooked = holdouts.stubborn("hookOnUnload");
        FutureTask<JsonObject> patient = new FutureTask<>(() -> hood.server.call("DELETE", hooked.path() + "?grace=600"));
        new Thread(patient).start();
        hooked.awaitLine("in the hook");
        hooked.stop();
        require(patient.get().get("exit_code").isJsonNull(), patient.get());
    }

    void stuck() throws Exception {
        Path cwd = Project.newFolder();
        Server.Isolate isolate = hood.start("Stubborn", "inNativeCode", cwd, Map.of(),
                "-Dlibrary=" + Project.BUILD.resolve("libstubborn.so"));
        isolate.awaitLine("ready");
        Neighbourhood.await("native code", () -> hood.server.call("GET", isolate.path() + "/threads").toString()
                .contains("awaitFile"));
        JsonObject record = hood.server.call("DELETE", isolate.path() + "?grace=0");
        require(record.get("reason").isJsonNull(), record);
        require(ProcessHandle.of(record.get("pid").getAsLong()).isEmpty(), "its cell is left");
        require(isFree(isolate, cwd), "its port or lock is held");
    }

    private void hoard(String name, Map<String, Long> limits, long least, long most, String refusal) throws Exception {
        Host.Outcome outcome = hood.start("Greedy", name, null, limits).finish().requireSuccess();
        System.out.print(name + ": " + outcome.stdout());
        String[] parts = outcome.stdout().split(" ", 2);
        long count = Long.parseLong(parts[0]);
        require(count >= least && count <= most && parts[1].contains(refusal), name + ": " + outcome);
    }

    void limits() throws Exception {
        Map<String, Long> memory = Map.of("native_bytes", 8 * MIB), classes = Map.of("metaspace_bytes", 2 * MIB);
        Map<String, Long> files = Map.of("open_files", 32L), heap = Map.of("heap_bytes", 16 * MIB);
        hoard("heap", heap, 13, 15, NO_MEMORY + ": Java heap space");
        // Interpreted frames have a stack of their own, which holds 625,000 if compiled code is late.
        hoard("stack", heap, 100_000, 2_750_000, "frames");
        hoard("directBuffers", memory, 6, 8, NO_MEMORY + ": Cannot reserve 1048576 bytes of direct buffer memory");
        hoard("unsafeMemory", memory, 7, 8, NO_MEMORY + ": Unable to allocate 1048576 bytes");
        hoard("tinyBlocks", Map.of("native_bytes", MIB), 10_000, MIB / 32, NO_MEMORY);
        hoard("deflaters", memory, 25, 32, NO_MEMORY);
        hoard("privateMappings", memory, 7, 8, "java.io.IOException: Map failed");
        hoard("mappings", files, 128, 128, "java.io.IOException: Map failed");
        hoard("classes", classes, 100, 1000, NO_MEMORY + ": Metaspace");
        hoard("threads", Map.of("threads", 10L), 9, 9, NO_MEMORY + ": unable to create native thread");
        hoard("files", files, 20, 29, "FileNotFoundException: /dev/null (Too many open files)");
        hoard("sockets", files, 20, 29, "SocketException: Too many open files");
        hoard("droppedBuffers", memory, 40, 40, "done");
        hoard("droppedDeflaters", memory, 200, 200, "done");
        hoard("droppedClasses", classes, 2000, 2000, "done");

        Server.Isolate late = hood.start("Stubborn", "park", null, Map.of("wall_seconds", 1));
        Host.Outcome outcome = late.finish();
        require(outcome.status() == null && outcome.stderr().contains("limits.wall_seconds")
                && hood.record(late).get("state").getAsString().equals("failed"), outcome);
    }

    private long cpu(Server.Isolate isolate) throws IOException {
        return hood.record(isolate).get("cpu_ns").getAsLong();
    }

    /** Both checks hold however busy the machine is: one is an upper bound, and one a ratio. */
    void cpu() throws Exception {
        for (String name : List.of("spin", "spinMany", "respawn", "thrash")) {
            long start = System.nanoTime();
            Server.Isolate isolate = hood.start("Stubborn", name, null, Map.of("cpu_percent", 20, "heap_bytes", 8 * MIB));
            isolate.awaitLine("ready");
            long startUp = cpu(isolate);
            Neighbourhood.await("its use of the processor", () -> cpu(isolate) - startUp > 300_000_000);
            Neighbourhood.await(name + " to pay off any overdraft", () -> cpu(isolate) < 0.3 * (System.nanoTime() - start));
            System.out.printf("%s at 20%%: %.1f%%%n", name, 100.0 * cpu(isolate) / (System.nanoTime() - start));
            unload(name, isolate);
        }

        Server.Isolate many = holdouts.stubborn("spinMany"), one = holdouts.stubborn("spin");
        long manyBefore = cpu(many), oneBefore = cpu(one);
        // Long enough to average out other processes, which may crowd one processor and not the other.
        Neighbourhood.await("the lone thread's share", () -> cpu(one) - oneBefore > 2_000_000_000L);
        double ratio = (double) (cpu(many) - manyBefore) / (cpu(one) - oneBefore);
        System.out.printf("100 threads got %.2f times what one got%n", ratio);
        require(ratio < 2 * Runtime.getRuntime().availableProcessors(), "threads count for more than isolates");
        unload("many", many);
        unload("one", one);
    }

    /** An address in the server's own data. */
    private long serverAddress() throws IOException {
        try (Stream<String> lines = Files.lines(Path.of("/proc/" + hood.server.pid() + "/maps"))) {
            String line = lines.filter(each -> each.contains(" rw-p ") && each.endsWith("/atoll")).findFirst().orElseThrow();
            return Long.parseLong(line.substring(0, line.indexOf('-')), 16);
        }
    }

    private void attempt(String name, int count, String expected) throws Exception {
        Server.Isolate isolate = hood.start("Reckless", name, null, Map.of(), "-Daddress=" + serverAddress());
        String output = isolate.finish().requireSuccess().stdout();
        require(output.lines().count() == count && output.lines().allMatch(line -> line.startsWith(expected)),
                name + ":\n" + output);
        requireUndisturbed();
    }

    void faults() throws Exception {
        attempt("wildAddresses", 36, FAULT);
        attempt("wildOffsets", 23, FAULT);
        attempt("overrun", 2, FAULT);
        attempt("badFrees", 3, FAULT);
        attempt("useAfterFree", 1, "survived");
        attempt("badMappings", 3, FAULT);
        attempt("unmappedWhileHot", 4, FAULT);
        attempt("truncatedFile", 12, FAULT);
    }
}
