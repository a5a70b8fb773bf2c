package guards;

import static guards.Expect.*;

import java.io.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Callable;

/** OpenFiles LIMIT: each kind of descriptor runs out at the limit, and is to be had again once closed. */
final class OpenFiles {
    private OpenFiles() {}

    static void exhaust(int limit, String kind, Callable<Closeable> open) throws Exception {
        open.call().close();
        List<Closeable> held = new ArrayList<>();
        failure(kind, "Too many open files", () -> {
            while (held.size() < limit) {
                held.add(open.call());
            }
        });
        that(held.size() > limit / 8, held.size() + " of " + kind + " are a fair share of " + limit);
        for (Closeable each : held) {
            each.close();
        }
        open.call().close();
    }

    public static void main(String[] args) throws Exception {
        int limit = Integer.parseInt(args[0]);
        Path file = Files.createFile(Path.of("file"));
        exhaust(limit, "stream", () -> new FileInputStream("file"));
        exhaust(limit, "channel", () -> FileChannel.open(file, StandardOpenOption.WRITE));
        exhaust(limit, "folder", () -> Files.newDirectoryStream(Path.of(".")));
        exhaust(limit, "socket", SocketChannel::open);
        exhaust(limit, "datagram", DatagramChannel::open);
        exhaust(limit, "selector", Selector::open);
        exhaust(limit, "pipe", () -> {
            Pipe pipe = Pipe.open();
            pipe.sink().close();
            return pipe.source();
        });
    }
}
