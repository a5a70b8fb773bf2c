import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.FileHandler;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/**
 * Takes steps of the form verb:path:text, first from its arguments and then as questions. The empty question gives what
 * the first steps have seen. In a path, $ stands for the last temporary file or folder.
 */
public class Filer {
    private static final List<Object> KEPT = new ArrayList<>();
    private static String temporary = "";
    private static RandomAccessFile open;
    private static MappedByteBuffer mapped;
    private static FileOutputStream appended;
    private static FileHandler log;

    public static void main(String[] args) throws Exception {
        List<String> seen = new ArrayList<>();
        for (String step : args) {
            Object result = take(step);
            if (result != null) {
                seen.add(result.toString());
            }
        }
        Desk.serve(question -> question.isEmpty() ? String.join(" ", seen) : take(question));
    }

    private static Object take(String step) throws Exception {
        String[] words = (step + "::").split(":", -1);
        File file = new File(words[1].replace("$", temporary));
        Path path = file.toPath();
        String text = words[2];
        switch (words[0]) {
            case "read":
                return file.exists() ? Files.readString(path) : "absent";
            case "exists":
                return file.exists();
            case "list":
                return Arrays.stream(file.list()).sorted().toList();
            case "draw":
                return SecureRandom.getInstance(words[1]).nextInt(1);
            case "resource":
                try (InputStream in = ClassLoader.getSystemResourceAsStream(words[1])) {
                    return in == null ? "absent" : new String(in.readAllBytes());
                }
            case "open":
                open = new RandomAccessFile(file, text);
                return null;
            case "next":
                return (char) open.read();
            case "lock":
                return KEPT.add(open.getChannel().lock()) ? "locked" : null;
            case "peek":
                return (char) mapped.get(0);
            case "size":
                return appended.getChannel().size();
            case "temporary":
                File parent = words[1].isEmpty() ? null : file;
                temporary = text.equals("folder")
                        ? Files.createTempDirectory("filer").toString()
                        : File.createTempFile("filer", ".tmp", parent).getPath();
                return null;
            default:
                act(words[0], file, text);
                return null;
        }
    }

    private static void act(String verb, File file, String text) throws Exception {
        Path path = file.toPath();
        switch (verb) {
            case "write" -> Files.writeString(path, text);
            case "folder" -> Files.createDirectories(path);
            case "remove" -> Files.deleteIfExists(path);
            case "move" -> Files.move(path, Path.of(text));
            case "passing" -> file.deleteOnExit();
            case "put" -> open.writeBytes(text);
            case "map" -> mapped = open.getChannel().map(MapMode.READ_WRITE, 0, 1);
            case "poke" -> mapped.put(0, (byte) text.charAt(0));
            case "append" -> appended = new FileOutputStream(file, true);
            case "add" -> appended.write(text.getBytes());
            case "logger" -> log = new FileHandler(file.getPath());
            case "log" -> log.publish(new LogRecord(Level.INFO, text));
            case "input" -> new FileInputStream(FileDescriptor.in).getChannel().read(ByteBuffer.allocate(1));
            case "agent" -> SlowAgent.main(null);
            case "collect" -> System.gc();
            case "spawn" -> new ProcessBuilder("/bin/true").start().waitFor();
            case "flag" -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .setVMOption("HeapDumpOnOutOfMemoryError", "true");
            default -> throw new IllegalArgumentException(verb);
        }
    }
}
