// modes: every
import static support.Show.*;

import java.io.File;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;

/** java.io.File. */
public class FileOperations {
    static void describe(File file) {
        print(file.getPath(), file.exists(), file.isFile(), file.isDirectory(), file.isHidden(), file.canRead(),
                file.canWrite(), file.canExecute(), file.isFile() ? file.length() : -1);
    }

    static void permissions(String label, boolean changed) throws Exception {
        print(label, changed, PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of("d/f"))));
    }

    public static void main(String[] args) throws Exception {
        File folder = new File("d");
        File file = new File("d/f");
        File missing = new File("missing");
        show("create in nothing", file::createNewFile);
        print("create", folder.mkdir(), folder.mkdir(), file.createNewFile(), file.createNewFile());
        print("create what is there", folder.createNewFile(), new File("/").createNewFile());
        print("mkdirs", new File("d/e/.g").mkdirs(), new File("d/f/h").mkdirs());
        Files.createSymbolicLink(Path.of("link"), Path.of("d/e"));
        Files.createSymbolicLink(Path.of("dangling"), Path.of("nowhere"));
        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        for (String name : new String[] {"d", "d/f", "d/e/.g", "link", "dangling", "loop", "missing", "", "/dev/null"}) {
            describe(new File(name));
        }
        for (String name : new String[] {"", ".", "d/../d/./f", "link/..", "link/x/../y", "missing/../link", "dangling",
                "dangling/x", "d/f/x/..", "loop", "loop/x", "/..", "/../x/./..", "x/".repeat(2100)}) {
            show("canonical", () -> new File(name).getCanonicalPath());
        }

        print("time", file.setLastModified(1_234_567_890_123L), file.lastModified());
        print("no time", missing.setLastModified(1), missing.lastModified(), missing.length());
        permissions("read-only", file.setReadOnly());
        permissions("owner writes", file.setWritable(true));
        permissions("all execute", file.setExecutable(true, false));
        permissions("owner cannot read", file.setReadable(false));
        permissions("none reads", file.setReadable(false, false));
        permissions("missing", missing.setReadable(true) | missing.setReadOnly());
        print("space", folder.getTotalSpace(), folder.getFreeSpace() >= folder.getUsableSpace() / 2,
                missing.getTotalSpace());

        for (int i = 0; i < 40; i++) {
            new File("d/e/.g/é" + i + "x".repeat(200)).createNewFile();
        }
        String[] names = new File("link/.g").list();
        Arrays.sort(names);
        print("list", names.length, Arrays.hashCode(names), file.list(), missing.list(), new File("").list());
        print("rename", file.renameTo(new File("g")), file.renameTo(new File("h")), new File("g").renameTo(folder));
        print("delete", folder.delete(), new File("g").delete(), missing.delete(), new File("link").delete());
        print("empty", missing.mkdir(), missing.list(), missing.delete());
        print("long prefix", File.createTempFile("p".repeat(400), ".s", folder).getName().length());
    }
}
