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

/** Starts the cases of Stubborn and Meddler, and holds what they wait for. */
final class Holdouts implements AutoCloseable {
    static final List<String> STUBBORN = List.of("spin", "spinMany", "countedLoops", "catchAll", "overflow", "respawn",
            "thrash", "defineClasses", "flood", "copyArrays", "cloneArrays", "fillArrays", "nestArrays", "setMemory",
            "deflate", "initializer", "hook", "finalizer", "cleaner", "deadlock", "initializerDeadlock", "await",
            "sleep", "park", "suspend", "readPipe", "writePipe", "readSocket", "writeSocket", "linger", "receive",
            "accept", "connect", "poll", "select", "watch", "lockFile", "openFifo", "awaitChild",
            "collectMany");
    static final List<String> MEDDLERS = List.of("timeZone", "locale", "properties", "environment", "workingDirectory",
            "boxes", "urlHandlers", "securityProviders", "drivers", "uncaughtHandler", "replaceOutput", "closeOutput",
            "threadLocals", "classLock", "internedLock", "leaveOpen");

    private final Neighbourhood hood;
    private final Path folder = Project.newFolder();
    private final ServerSocket deaf = new ServerSocket(0, 1 << 12, InetAddress.getLoopbackAddress());
    private final FileChannel locked =
            FileChannel.open(folder.resolve("locked"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);

    Holdouts(Neighbourhood hood) throws IOException, InterruptedException {
        this.hood = hood;
        locked.lock();
        Neighbourhood.require(new ProcessBuilder("mkfifo", folder + "/fifo").start().waitFor() == 0, "mkfifo");
    }

    Server.Isolate startStubborn(String name) throws IOException {
        return hood.start("Stubborn", name, folder, Map.of(), "-Ddeaf.port=" + deaf.getLocalPort());
    }

    /** Returns once it has dug in. */
    Server.Isolate stubborn(String name) throws Exception {
        Server.Isolate isolate = startStubborn(name);
        isolate.awaitLine("ready");
        Thread.sleep(10);
        return isolate;
    }

    Server.Isolate startMeddler(String name, Path cwd) throws IOException {
        return hood.start("Meddler", name, cwd, Map.of(), "--add-opens=java.base/java.util=ALL-UNNAMED");
    }

    /** Returns once it has meddled. */
    Server.Isolate meddler(String name, Path cwd) throws Exception {
        Server.Isolate isolate = startMeddler(name, cwd);
        Neighbourhood.await(name, () -> {
            if (!hood.record(isolate).get("ended_at").isJsonNull()) {
                throw new AssertionError(name + " ended: " + isolate.finish());
            }
            return Files.exists(cwd.resolve("ready"));
        });
        return isolate;
    }

    @Override
    public void close() throws IOException {
        deaf.close();
        locked.close();
    }
}
