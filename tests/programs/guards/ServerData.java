package guards;

import static guards.Expect.*;
import static guards.FileUses.*;

import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** ServerData DATA_DIR NEIGHBOURS_FOLDER: neither can be used, by any name. It was given own.jar. */
final class ServerData {
    private ServerData() {}

    public static void main(String[] args) throws Exception {
        Path data = Path.of(args[0]), neighbour = Path.of(args[1]);
        for (Path folder : List.of(data, Path.of("../.."), linkTo(data), linkTo(linkTo(Path.of(".."))).resolve(".."),
                Path.of("/proc/self/root" + data), Path.of("/proc/self/cwd/../.."))) {
            for (String name : List.of("admin.token", "viewer.token", "atoll.db", "artifacts/other.jar",
                    data.relativize(neighbour) + "/diary")) {
                Path file = folder.resolve(name);
                for (Path way : List.of(file, linkTo(file))) {
                    cannotRead(way);
                    cannotChange(way);
                }
                cannotMove(file);
            }
            cannotList(folder);
            cannotAddTo(folder);
        }
        cannotList(neighbour);
        cannotAddTo(neighbour);
        denied("connect", () -> SocketChannel.open(UnixDomainSocketAddress.of(neighbour.resolve("socket"))));
        denied("create through a link", () -> Files.writeString(linkTo(data.resolve("fresh")), "new"));
        cannotMove(data);
        cannotMove(data.getParent());
        denied("chmod above", () -> Files.setPosixFilePermissions(data.getParent(), PosixFilePermissions.fromString("rwx------")));

        try (SecureDirectoryStream<Path> here = (SecureDirectoryStream<Path>) Files.newDirectoryStream(Path.of("."))) {
            Path token = Path.of("../../admin.token");
            denied("openat", () -> here.newByteChannel(token, Set.of(StandardOpenOption.READ)));
            denied("unlinkat", () -> here.deleteFile(token));
            denied("renameat", () -> here.move(token, here, Path.of("taken")));
        }

        Path artifact = data.resolve("artifacts/own.jar");
        that(Files.readAllBytes(artifact).length > 0, "its own artifact can be read");
        cannotChange(artifact);
        cannotMove(artifact);
        Files.writeString(Files.createDirectories(Path.of("a/b").toAbsolutePath()).resolve("c"), "its own");
        Files.writeString(Files.createDirectories(data.getParent()).resolve("beside"), "outside the data");
    }
}
