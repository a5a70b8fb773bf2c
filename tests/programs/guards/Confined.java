package guards;

import static guards.Expect.*;
import static guards.FileUses.*;

import java.net.InetAddress;
import java.nio.file.*;
import java.security.SecureRandom;
import java.util.List;

/** Confined ROOT: may read ROOT/read and write ROOT/write. Each, like ROOT/other, holds a file. */
final class Confined {
    private Confined() {}

    static boolean childCan(String script) throws Exception {
        return new ProcessBuilder("sh", "-c", script).start().waitFor() == 0;
    }

    public static void main(String[] args) throws Exception {
        Path root = Path.of(args[0]);
        Path read = root.resolve("read"), write = root.resolve("write"), other = root.resolve("other");
        equal(Files.readString(read.resolve("file")), "text");
        Files.move(Files.writeString(write.resolve("file"), "changed"), Path.of("moved"));
        System.out.println("temporary " + Files.writeString(Files.createTempFile("", ""), "text"));
        that(InetAddress.getByName("localhost").isLoopbackAddress(), "names can be looked up");
        equal(SecureRandom.getInstance("NativePRNG").generateSeed(8).length, 8);

        for (Path folder : List.of(read, other, linkTo(other), write.resolve("../other"))) {
            cannotChange(folder.resolve("file"));
            cannotMove(folder.resolve("file"));
            cannotAddTo(folder);
        }
        cannotRead(other.resolve("file"));
        cannotRead(linkTo(other.resolve("file")));
        cannotList(other);

        // Nothing but the kernel stands between a child and the files.
        that(childCan("cat " + read + "/file >" + write + "/copy"), "a child has the same rights");
        that(!childCan("cat " + other + "/file"), "a child reads nothing else");
        that(!childCan("echo >" + read + "/file") && !childCan("rm " + read + "/file"), "a child changes nothing else");
    }
}
