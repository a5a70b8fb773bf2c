// modes: every
// tags: sanitize
import static java.nio.channels.FileChannel.MapMode.*;
import static support.Show.*;

import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import support.Data;

/** Reading, writing, transferring, mapping and locking files. */
public class FileChannels {
    static FileChannel open(String name) throws Exception {
        return FileChannel.open(Path.of(name), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    static ByteBuffer text(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    public static void main(String[] args) throws Exception {
        FileChannel channel = open("file");
        print("write", channel.write(text("abc")), channel.write(new ByteBuffer[] {text("de"), text(""), text("fgh")}),
                channel.write(text("Z"), 20), channel.position(), channel.size());
        ByteBuffer first = ByteBuffer.allocate(3);
        ByteBuffer second = ByteBuffer.allocateDirect(4);
        print("scatter", channel.position(1).read(new ByteBuffer[] {first, second}), first.array(), second.get(3));
        print("at a position", channel.read(first.clear(), 19), channel.read(first.clear(), 21), channel.position());
        print("truncate", channel.truncate(5).size(), channel.position(), channel.read(first.clear()));
        channel.force(true);
        channel.force(false);

        channel.write(ByteBuffer.wrap(Data.noise(300_000)), 0);
        try (FileChannel target = open("target");
                FileChannel appending = FileChannel.open(Path.of("target"), StandardOpenOption.APPEND)) {
            print("transfer to", channel.transferTo(10, 200_000, target), channel.transferTo(299_990, 100, appending));
            print("transfer from", target.transferFrom(channel.position(0), 50, 100_000));
            print("transferred", Data.digest(Files.readAllBytes(Path.of("target"))));
        }

        MappedByteBuffer shared = channel.map(READ_WRITE, 5000, 400_000);
        MappedByteBuffer own = channel.map(PRIVATE, 5000, 16);
        own.putInt(0, 1);
        shared.putInt(0, 2).putInt(399_996, 3);
        shared.force().force(4097, 10);
        print("mapped", channel.size(), shared.load().isLoaded(), own.getInt(0), channel.map(READ_ONLY, 5000, 4).getInt());
        print("empty map", channel.map(READ_ONLY, 0, 0).isLoaded());
        show("map a device", () -> open("/dev/null").map(READ_ONLY, 0, 1));
        for (int i = 0; i < 2000; i++) {
            channel.map(READ_ONLY, i, 1).get();
            if (i % 500 == 0) {
                System.gc();
            }
        }

        FileLock lock = channel.lock(0, 10, false);
        print("locks", lock, channel.tryLock(10, Long.MAX_VALUE - 10, true));
        show("overlapping", () -> open("file").tryLock());
        lock.release();
        print("released", lock.isValid(), channel.tryLock(0, 5, true));
        channel.close();
        print("mapping outlives the channel", shared.getInt(399_996));
        show("closed", channel::size);
        show("full device", () -> open("/dev/full").write(text("x")));
        show("folder", () -> FileChannel.open(Path.of(".")).read(ByteBuffer.allocate(1)));
    }
}
