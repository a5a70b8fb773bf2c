import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Works with its files. Each argument is a command, and its operands after colons. */
public class Keeper {
    public static void main(String[] args) throws Exception {
        for (String step : args) {
            String[] words = step.split(":");
            switch (words[0]) {
                case "note" -> note(Path.of("").toAbsolutePath(), words[1]);
                case "home" -> note(Path.of(System.getProperty("user.home")), words[1]);
                case "nest" -> nest(Integer.parseInt(words[1]));
                case "litter" -> litter(Integer.parseInt(words[1]));
                case "assort" -> assort();
                case "pack" -> pack(Path.of(words[1]), words[2]);
                case "version" -> printVersion();
                case "await" -> await(Path.of(words[1]));
                case "sleep" -> Thread.sleep(Long.MAX_VALUE);
                default -> throw new IllegalArgumentException(step);
            }
        }
    }

    /** Adds a word to the diary in a folder, and prints both as a line of JSON. */
    private static void note(Path folder, String word) throws IOException {
        Path diary = Files.writeString(folder.resolve("diary"), word + ".", CREATE, APPEND);
        System.out.println("{\"folder\": \"" + folder + "\", \"diary\": \"" + Files.readString(diary) + "\"}");
    }

    private static void nest(int depth) throws IOException {
        Path nest = Files.createDirectory(Path.of("nest")), next = Path.of("next");
        Files.writeString(nest.resolve("egg"), "deep");
        for (int i = 0; i < depth; i++) {
            Files.move(nest, Files.createDirectory(next).resolve("nest"));
            Files.move(next, nest);
        }
    }

    private static void litter(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            Files.createFile(Path.of("litter" + i));
        }
    }

    private static void assort() throws IOException {
        Files.createSymbolicLink(Path.of("link"), Path.of("/etc"));
        Files.createDirectory(Path.of("empty"));
        Files.writeString(Path.of("tool"), "0123456789".repeat(100_000)).toFile().setExecutable(true);
        try (RandomAccessFile sparse = new RandomAccessFile("sparse", "rw")) {
            sparse.seek(1 << 28);
            sparse.write('x');
            sparse.setLength(1 << 29);
        }
    }

    private static void pack(Path jar, String version) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new ZipEntry("version.txt"));
            out.write(version.getBytes());
        }
    }

    private static void printVersion() throws IOException {
        try (InputStream in = Keeper.class.getResourceAsStream("version.txt")) {
            System.out.println(in == null ? "none" : new String(in.readAllBytes()));
        }
    }

    private static void await(Path file) throws InterruptedException {
        while (!Files.exists(file)) {
            Thread.sleep(10);
        }
    }
}
