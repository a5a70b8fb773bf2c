// modes: every
import static support.Show.*;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import support.Blocked;

/** Pipes and FIFOs, and how calls that block on them end. */
public class Pipes {
    public static void main(String[] args) throws Exception {
        Pipe pipe = Pipe.open();
        ByteBuffer small = ByteBuffer.allocate(4);
        Blocked.until("read", () -> pipe.source().read(small), thread -> pipe.sink().write(ByteBuffer.allocate(3)));
        pipe.source().configureBlocking(false);
        print("empty", pipe.source().read(small.clear()));
        pipe.source().close();
        show("broken", () -> pipe.sink().write(small.clear()));

        Pipe closed = Pipe.open();
        Blocked.until("closed", () -> closed.source().read(small.clear()), thread -> closed.source().close());
        Pipe interrupted = Pipe.open();
        Blocked.until("interrupted", () -> interrupted.source().read(small.clear()), Thread::interrupt);
        Pipe ended = Pipe.open();
        Blocked.until("ended", () -> ended.source().read(small.clear()), thread -> ended.sink().close());

        new ProcessBuilder("mkfifo", "fifo").start().waitFor();
        Blocked.until("open a FIFO", () -> new FileInputStream("fifo").read(), thread -> {
            try (OutputStream out = new FileOutputStream("fifo")) {
                out.write(42);
            }
        });
        try (RandomAccessFile both = new RandomAccessFile("fifo", "rw"); FileInputStream in = new FileInputStream("fifo")) {
            both.write(new byte[7]);
            print("available", in.available());
            show("skip", () -> in.skip(1));
            show("some", () -> in.readNBytes(2));
            show("position", () -> in.getChannel().position());
            in.read(new byte[10]);
            Blocked.until("file channel", () -> in.getChannel().read(small.clear()), Thread::interrupt);
        }
        Blocked.until("copy of a FIFO", () -> Files.readString(Files.copy(Path.of("fifo"), Path.of("copy"))),
                thread -> Files.writeString(Path.of("fifo"), "passed through"));
    }
}
