import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Takes up to args[1] of the thing that args[0] names, swallows any error, and prints how many it got. */
public class Greed {
    static final int MIB = 1 << 20;
    static final List<Object> held = new ArrayList<>();

    static class Tiny {}

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final Loader RULES = new Loader();

    /** Another name of the same length, for each run and number. */
    static byte[] renamed(byte[] bytes, String run, int number) {
        String name = "R" + run + (10_000_000 + number);
        return new String(bytes, ISO_8859_1).replace("Greed$Tiny", name).getBytes(ISO_8859_1);
    }

    static Object parkedThread() {
        Thread thread = new Thread(() -> {
            for (;;) LockSupport.park();
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Object spin() {
        long end = System.nanoTime() + 1_000_000;
        while (System.nanoTime() < end) Thread.onSpinWait();
        return null;
    }

    public static void main(String[] args) throws Exception {
        byte[] tiny = Greed.class.getResourceAsStream("Greed$Tiny.class").readAllBytes();
        int count = 0;
        try {
            for (; count < Integer.parseInt(args[1]); count++)
                held.add(switch (args[0]) {
                    case "heap" -> new byte[MIB];
                    case "direct" -> ByteBuffer.allocateDirect(MIB);
                    case "zlib" -> new java.util.zip.Deflater();
                    case "classes" -> new Loader().define(tiny);
                    case "rules" -> RULES.define(renamed(tiny, args[2], count));
                    case "threads" -> parkedThread();
                    case "files" -> new FileInputStream("/dev/null");
                    case "cpu" -> spin();
                    case "exec" -> new ProcessBuilder("/bin/true").start();
                    case "read" -> Files.readString(Path.of(args[2]));
                    case "write" -> Files.writeString(Path.of(args[2]), "");
                    default -> {
                        System.load(args[2]);
                        yield null;
                    }
                });
        } catch (Throwable swallowed) {
            held.clear();
        }
        System.out.println(count);
    }
}
