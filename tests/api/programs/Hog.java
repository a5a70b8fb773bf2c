import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes threads, or mappings of so many bytes, until it has as many as it wants or is refused. Then prints how many it
 * has, and keeps them. With "spin" it keeps a thread named "spinner" busy, and with "child" it prints the
 * status of a child that signals itself.
 */
public class Hog {
    private static final List<Object> KEPT = new ArrayList<>();

    private static void idle() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void map(int wanted, int size) throws IOException {
        Path path = Files.createTempFile("hog", null);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            Files.delete(path);
            file.setLength(size);
            while (KEPT.size() < wanted) {
                KEPT.add(file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, size));
            }
        }
    }

    private static void start(Runnable body, String name) {
        Thread thread = new Thread(body, name);
        thread.start();
        KEPT.add(thread);
    }

    private static void spin() {
        System.out.println("spinning");
        while (true) {
            Thread.onSpinWait();
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args[0].equals("child")) {
            System.out.println(new ProcessBuilder("/bin/sh", "-c", "kill -USR1 $$").start().waitFor());
            return;
        }
        if (args[0].equals("spin")) {
            start(Hog::spin, "spinner");
            return;
        }
        int wanted = Integer.parseInt(args[1]);
        try {
            if (args[0].equals("mappings")) {
                map(wanted, Integer.parseInt(args[2]));
            }
            while (KEPT.size() < wanted) {
                start(Hog::idle, "idle\nforged line");
            }
        } catch (IOException | OutOfMemoryError refused) {
            System.err.println(refused);
        }
        System.out.println(KEPT.size());
        idle();
    }
}
