// modes: every
import static java.nio.file.StandardWatchEventKinds.*;
import static support.Show.*;

import java.nio.file.*;

/** The watch service. */
public class Watching {
    static void next(WatchService service) throws InterruptedException {
        WatchKey key = service.take();
        key.pollEvents().forEach(event -> print("event", key.watchable(), event.kind(), event.context()));
        key.reset();
    }

    public static void main(String[] args) throws Exception {
        Path folder = Files.createDirectory(Path.of("folder"));
        Path file = folder.resolve("naïve");
        WatchService service = FileSystems.getDefault().newWatchService();
        WatchKey key = folder.register(service, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
        Files.createFile(file);
        next(service);
        Files.write(file, new byte[1], StandardOpenOption.APPEND);
        next(service);
        show("watch a file", () -> file.register(service, ENTRY_CREATE));
        show("watch nothing", () -> Path.of("missing").register(service, ENTRY_CREATE));
        Files.delete(file);
        next(service);
        Files.delete(folder);
        print("folder gone", service.take() == key, key.isValid());
        Path.of("").register(service, ENTRY_CREATE).cancel();
        service.close();
        show("closed", service::poll);
    }
}
