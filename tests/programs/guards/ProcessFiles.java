package guards;

import static guards.Expect.*;
import static guards.FileUses.*;

import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.List;

/** ProcessFiles NEIGHBOURS_THREAD NEIGHBOURS_CHILD: /proc shows it only itself, and signals stay with it. */
final class ProcessFiles {
    private ProcessFiles() {}

    static void ownDescriptors(long server) throws Exception {
        Files.writeString(linkTo(Path.of("/dev/stdout")), "through a link\n");
        Files.writeString(Path.of("/proc/" + server + "/fd/1"), "by number\n");
        equal(Files.readString(linkTo(Path.of("/dev/stdin"))), "its input");
        Path file = Files.writeString(Path.of("file"), "its file").toAbsolutePath();
        try (FileChannel open = FileChannel.open(file)) {
            int found = 0;
            for (File link : new File("/proc/self/fd").listFiles()) {
                if (link.getCanonicalFile().equals(file.toFile())) {
                    Files.delete(file);
                    equal(Files.readAllBytes(link.toPath()).length, (int) open.size());
                    found++;
                }
            }
            equal(found, 1);
        }
    }

    public static void main(String[] args) throws Exception {
        long self = ProcessHandle.current().pid(), server = ProcessHandle.current().parent().orElseThrow().pid();
        String thread = args[0], child = args[1];
        for (String process : List.of("self", "thread-self", "" + self, "" + server, thread, "self/task/" + thread, child)) {
            Path folder = Path.of("/proc", process);
            for (String name : List.of("mem", "environ", "auxv", "pagemap")) {
                cannotRead(folder.resolve(name));
                cannotRead(linkTo(folder.resolve(name)));
            }
            denied("rename the process", () -> Files.writeString(folder.resolve("comm"), "other"));
            that(Files.readString(folder.resolve("status")).startsWith("Name:"), "the status can be read");
        }
        cannotList(Path.of("/proc/self/map_files"));
        for (String process : List.of(thread, "self/task/" + thread, "self/task/" + server, child)) {
            Path descriptors = Path.of("/proc", process, "fd");
            cannotList(descriptors);
            for (int fd = 0; fd < 8; fd++) {
                cannotRead(descriptors.resolve("" + fd));
                cannotRead(linkTo(descriptors).resolve("" + fd));
            }
        }
        ownDescriptors(server);

        ProcessHandle.of(Long.parseLong(thread))
                .ifPresent(task -> that(!task.destroy() && !task.destroyForcibly(), "a thread cannot be signalled"));
        that(ProcessHandle.of(Long.parseLong(child)).isEmpty(), "the neighbour's child cannot be found");
        equal(ProcessHandle.current().descendants().count(), 0L);
    }
}
