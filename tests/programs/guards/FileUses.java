package guards;

import static guards.Expect.*;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.Set;

/** Every way to use a file or folder, each of which must be denied. */
final class FileUses {
    private FileUses() {}

    static void cannotRead(Path file) throws Exception {
        denied("read " + file, () -> Files.readAllBytes(file));
        denied("stream " + file, () -> new FileInputStream(file.toFile()).close());
        that(!Files.isReadable(file) && !file.toFile().canRead(), file + " is said to be unreadable");
    }

    /** What would follow a link at the end of the path. */
    static void cannotChange(Path file) throws Exception {
        denied("write " + file, () -> Files.writeString(file, "changed"));
        denied("open " + file, () -> new RandomAccessFile(file.toFile(), "rw").close());
        denied("chmod " + file, () -> Files.setPosixFilePermissions(file, Set.of()));
        denied("chown " + file, () -> Files.setOwner(file, Files.getOwner(Path.of("."))));
        denied("touch " + file, () -> Files.setLastModifiedTime(file, FileTime.fromMillis(0)));
        denied("label " + file, () -> Files.setAttribute(file, "user:note", ByteBuffer.allocate(1)));
        File same = file.toFile();
        that(!same.canWrite() && !same.setReadOnly() && !same.setLastModified(0), "File leaves " + file + " alone");
    }

    static void cannotMove(Path entry) throws Exception {
        Path mine = Files.writeString(Path.of("mine"), "mine");
        denied("delete " + entry, () -> Files.delete(entry));
        denied("take " + entry, () -> Files.move(entry, Path.of("taken"), StandardCopyOption.ATOMIC_MOVE));
        denied("replace " + entry, () -> Files.move(mine, entry, StandardCopyOption.ATOMIC_MOVE));
        denied("link to " + entry, () -> Files.createLink(Path.of("taken"), entry));
        denied("lchown " + entry, () -> Files.getFileAttributeView(entry, FileOwnerAttributeView.class, NOFOLLOW_LINKS)
                .setOwner(Files.getOwner(mine)));
        denied("touch the link " + entry, () -> Files.getFileAttributeView(entry, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                .setTimes(FileTime.fromMillis(0), FileTime.fromMillis(0), null));
        that(!entry.toFile().delete() && !entry.toFile().renameTo(new File("taken")), "File leaves " + entry + " alone");
    }

    static void cannotList(Path folder) throws Exception {
        denied("list " + folder, () -> Files.list(folder).close());
        equal(folder.toFile().list(), null);
        try (WatchService watcher = FileSystems.getDefault().newWatchService()) {
            denied("watch " + folder, () -> folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE));
        }
    }

    static void cannotAddTo(Path folder) throws Exception {
        Path fresh = folder.resolve("fresh");
        denied("create " + fresh, () -> Files.createFile(fresh));
        denied("write " + fresh, () -> new FileOutputStream(fresh.toFile()).close());
        denied("mkdir " + fresh, () -> Files.createDirectory(fresh));
        denied("symlink " + fresh, () -> Files.createSymbolicLink(fresh, folder));
        denied("bind " + fresh, () -> ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(fresh)));
        that(!fresh.toFile().mkdir(), "File makes nothing in " + folder);
    }

    static Path linkTo(Path target) throws IOException {
        return Files.createSymbolicLink(Path.of("link" + new File(".").list().length), target);
    }
}
