// modes: every
// tags: sanitize
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.*;
import static java.nio.file.StandardOpenOption.*;
import static support.Show.*;

import java.nio.file.*;
import java.util.*;
import java.util.stream.Stream;
import support.Data;

/** Making, copying, listing and removing files through java.nio.file. */
public class FileTree {
    static Path path(String name) {
        return Path.of(name);
    }

    public static void main(String[] args) throws Exception {
        Files.createDirectories(path("a/b/c"));
        Path file = Files.write(path("a/file"), Data.noise(2_500_000));
        Files.createSymbolicLink(path("link"), file);
        Files.createSymbolicLink(path("loop"), path("loop"));
        Files.createLink(path("hard"), file);
        print("links", Files.readSymbolicLink(path("link")), path("link").toRealPath(), Files.isSameFile(file, path("hard")));

        show("create again", () -> Files.createFile(file));
        show("folder again", () -> Files.createDirectory(path("a")));
        show("folder in a file", () -> Files.createDirectory(path("a/file/x")));
        show("link again", () -> Files.createSymbolicLink(path("link"), file));
        show("link to nothing", () -> Files.createLink(path("x"), path("missing")));
        show("not a link", () -> Files.readSymbolicLink(file));
        show("real path of a loop", () -> path("loop").toRealPath());
        show("real path of nothing", () -> path("missing").toRealPath());
        show("read nothing", () -> Files.readAllBytes(path("missing")));
        show("read a folder", () -> Files.readAllBytes(path("a")));
        show("do not follow", () -> Files.newByteChannel(path("link"), READ, NOFOLLOW_LINKS));
        show("list a file", () -> Files.list(file));
        show("list nothing", () -> Files.list(path("missing")));
        attempt("delete a full folder", () -> Files.delete(path("a")));
        attempt("delete nothing", () -> Files.delete(path("missing")));
        print("tests", Files.exists(path("loop")), Files.notExists(path("missing")), Files.isDirectory(path("")),
                Files.isRegularFile(path("link")), Files.isReadable(file), Files.isExecutable(file));

        print("copy", Data.digest(Files.readAllBytes(Files.copy(path("link"), path("copy"), COPY_ATTRIBUTES))));
        print("copy a link", Files.isSymbolicLink(Files.copy(path("link"), path("copy"), NOFOLLOW_LINKS, REPLACE_EXISTING)));
        print("copy from /proc", Files.readString(Files.copy(path("/proc/sys/kernel/ostype"), path("ostype"))));
        print("copy from /proc/self", Files.size(Files.copy(path("/proc/self/limits"), path("limits"))) > 0);
        show("copy onto", () -> Files.copy(file, path("ostype")));
        show("move", () -> Files.move(path("ostype"), path("a/b/moved"), ATOMIC_MOVE));
        show("move into itself", () -> Files.move(path("a"), path("a/b/a")));
        Files.newByteChannel(path("brief"), CREATE_NEW, WRITE, DELETE_ON_CLOSE).close();

        try (SecureDirectoryStream<Path> a = (SecureDirectoryStream<Path>) Files.newDirectoryStream(path("a"));
                SecureDirectoryStream<Path> b = a.newDirectoryStream(path("b"))) {
            b.newByteChannel(path("new"), Set.of(CREATE, WRITE)).close();
            b.move(path("new"), a, path("renamed"));
            b.deleteFile(path("moved"));
            b.deleteDirectory(path("c"));
            show("relative stat", () -> a.getFileAttributeView(path("file"),
                    java.nio.file.attribute.BasicFileAttributeView.class).readAttributes().size());
            show("relative folder that is a file", () -> a.newDirectoryStream(path("file")));
            attempt("relative delete of nothing", () -> a.deleteFile(path("missing")));
        }
        try (Stream<Path> all = Files.walk(path(""))) {
            print("walk", all.sorted().toList());
        }

        for (int i = 0; i < 300; i++) {
            Files.createFile(path("a/b/" + "n".repeat(200) + i));
        }
        try (Stream<Path> all = Files.list(path("a/b"))) {
            print("more than a buffer of names", all.distinct().count());
        }
        try (DirectoryStream<Path> gone = Files.newDirectoryStream(Files.createDirectory(path("gone")))) {
            Files.delete(path("gone"));
            print("removed while open", gone.iterator().hasNext());
        }
    }
}
