import driver.Project;
import driver.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A server with default settings, and the copies of services that it hosts. */
final class Fleet implements AutoCloseable {
    /** A figure cannot be had, since a service is awake that should sleep, or the reverse. */
    static final class WrongState extends Exception {
        private static final long serialVersionUID = 1;

        WrongState(String message) {
            super(message);
        }
    }

    final Server server;
    final List<Service.Copy<Server.Isolate>> copies = new CopyOnWriteArrayList<>();

    private final Path data = Project.newFolder();
    private final Scale scale;

    Fleet(Scale scale) throws Exception {
        String type = Files.getFileStore(data).type();
        if (type.equals("tmpfs") || type.equals("ramfs")) {
            throw new IllegalStateException(data + " must be on a disk, but is on " + type);
        }
        this.scale = scale;
        server = new Server(data);
    }

    /** Starts a copy that hibernates when it would by default, or sooner in a quick run. */
    void add(Service service, int requests) throws Exception {
        add(service, requests, scale.quick() ? Map.of("idle_seconds", 3) : Map.of());
    }

    void addSleepless(Service service, int requests) throws Exception {
        add(service, requests, Map.of("idle_seconds", 0));
    }

    private void add(Service service, int requests, Map<String, ?> fields) throws Exception {
        Service.Copy<Server.Isolate> copy = service.startOn(server, fields);
        copy.ask(requests);
        copies.add(copy);
    }

    Proc proc() {
        return new Proc(server.pid());
    }

    PagingFiles pagingFiles() throws IOException {
        return PagingFiles.of(proc(), data);
    }

    Footprint footprint() throws Exception {
        return Footprint.of(List.of(proc()), pagingFiles());
    }

    int countAsleep() throws IOException {
        int count = 0;
        for (Service.Copy<Server.Isolate> copy : copies) {
            count += isAsleep(copy.running()) ? 1 : 0;
        }
        return count;
    }

    void requireAsleep(int expected, String when) throws IOException, WrongState {
        int asleep = countAsleep();
        if (asleep != expected) {
            throw new WrongState("%d of %d were hibernated %s".formatted(asleep, copies.size(), when));
        }
    }

    /** Returns when each has been seen to sleep. */
    void awaitSleep() throws Exception {
        int seconds = scale.of(120, 15);
        long start = System.nanoTime();
        for (Service.Copy<Server.Isolate> copy : copies) {
            while (!isAsleep(copy.running())) {
                if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(seconds)) {
                    throw new WrongState("%s did not hibernate within %d s".formatted(copy.service().title(), seconds));
                }
                Thread.sleep(500);
            }
        }
    }

    /** Does not wait for it to be idle. */
    void hibernate(Server.Isolate isolate) throws WrongState {
        try {
            if (!server.call("POST", isolate.path() + "/hibernate").get("hibernated").getAsBoolean()) {
                throw new WrongState("it did not stay hibernated when asked to");
            }
        } catch (IOException refusal) {
            throw new WrongState("it did not hibernate when asked to: " + refusal.getMessage().strip());
        }
    }

    private boolean isAsleep(Server.Isolate isolate) throws IOException {
        return server.call("GET", isolate.path()).get("hibernated").getAsBoolean();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
