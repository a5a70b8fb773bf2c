// tags: slice
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.*;
import static support.Show.*;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.time.Instant;
import java.util.Set;

/** Copies that the kernel makes, and what else each release leaves to other natives. */
public class Transfers {
    static final Path SOURCE = Path.of("source"), TARGET = Path.of("target"), SIZELESS = Path.of("/proc/version");

    static void between(Path source, OpenOption mode) throws Exception {
        Files.writeString(TARGET, "..........");
        try (FileChannel from = FileChannel.open(source); FileChannel to = FileChannel.open(TARGET, mode)) {
            show("to", () -> from.transferTo(2, 3, to));
            show("from", () -> to.transferFrom(from.position(1), 5, 4));
            show("from, past the end", () -> to.transferFrom(from, 20, 2));
            print("left", from.position(), to.position(), Files.readAllBytes(TARGET));
        }
    }

    static void streams(Path source) throws Exception {
        try (InputStream in = Files.newInputStream(source)) {
            show("channel's stream", () -> in.available() + " " + in.skip(2) + " " + in.readNBytes(3).length);
        }
        try (InputStream in = new FileInputStream(source.toFile())) {
            show("file's stream", () -> in.available() + " " + in.skip(2) + " " + in.readNBytes(3).length);
        }
    }

    public static void main(String[] args) throws Exception {
        Files.writeString(SOURCE, "abcdefghij");
        between(SOURCE, WRITE);
        between(SOURCE, APPEND);
        between(SIZELESS, WRITE);
        print("copies", Files.mismatch(SOURCE, Files.copy(SOURCE, Path.of("copy"))),
                Files.mismatch(SIZELESS, Files.copy(SIZELESS, Path.of("version"))));
        try (InputStream in = new FileInputStream("source"); FileOutputStream out = new FileOutputStream("copy", true)) {
            print("appended", in.transferTo(out), Files.readString(Path.of("copy")));
        }
        try (InputStream in = new FileInputStream("source")) {
            print("to the output", in.transferTo(new FileOutputStream(java.io.FileDescriptor.out)));
        }
        streams(SOURCE);
        streams(Path.of("/dev/zero"));

        Path link = Files.createSymbolicLink(Path.of("link"), SOURCE);
        FileTime time = FileTime.from(Instant.ofEpochSecond(1_000_000, 123_456_789));
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(time, time, null);
        print("link's time", Files.getLastModifiedTime(link, NOFOLLOW_LINKS), Files.getLastModifiedTime(link).equals(time));
        print("file's time", Files.getLastModifiedTime(Files.setLastModifiedTime(link, time)));
        show("link's mode", () -> {
            Files.getFileAttributeView(link, PosixFileAttributeView.class, NOFOLLOW_LINKS).setPermissions(Set.of());
            return Files.getPosixFilePermissions(SOURCE);
        });
    }
}
