import java.io.BufferedReader;
import java.io.Console;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

/** Does what its first argument says, and prints what it finds. */
public class Probe {
    public static void main(String[] args) throws Exception {
        List<String> rest = Arrays.asList(args).subList(1, args.length);
        switch (args[0]) {
            case "describe" -> describe(rest);
            case "property" -> System.out.println(System.getProperty(args[1]));
            case "pid" -> System.out.println(ProcessHandle.current().pid());
            case "exit" -> System.exit(Integer.parseInt(args[1]));
            case "copy" -> System.in.transferTo(System.out);
            case "read" -> System.out.write(Files.readAllBytes(Path.of(args[1])));
            case "write" -> write(args[1], args[2]);
            case "lines" -> lines();
            case "console" -> console();
            case "close" -> close();
            case "run" -> System.exit(new ProcessBuilder(rest).inheritIO().start().waitFor());
            case "leave" -> System.out.println(new ProcessBuilder(rest).start().pid());
            case "family" -> family();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void describe(List<String> args) throws IOException {
        args.forEach(word -> System.out.println(word.codePoints().boxed().toList()));
        new TreeMap<>(System.getenv()).forEach((name, value) -> {
            if (!name.equals("_")) {
                System.out.println(name + "=" + value);
            }
        });
        for (String key : List.of("user.dir", "user.home", "java.io.tmpdir", "file.encoding", "java.class.path")) {
            System.out.println(key + " " + System.getProperty(key));
        }
        Path file = Files.createFile(Path.of("made"));
        System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        Files.delete(file);
    }

    static void write(String path, String text) throws IOException {
        try (FileOutputStream out = new FileOutputStream(path, true)) {
            out.write((text + "\n").getBytes());
        }
    }

    static void lines() throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = in.readLine()) != null && !line.equals("quit");) {
            System.out.println("got " + line);
        }
    }

    static void console() {
        Console console = System.console();
        char[] secret = console.readPassword("password: ");
        console.printf("%d letters%n", secret.length);
    }

    /** As a daemon says that it has started. */
    static void close() throws IOException {
        System.out.println("closing");
        System.out.close();
        System.in.read();
    }

    static void family() throws Exception {
        Process child = new ProcessBuilder("sleep", "1000").start();
        ProcessHandle self = ProcessHandle.current();
        System.out.println(child.toHandle().parent().get().equals(self));
        System.out.println(self.children().toList().equals(List.of(child.toHandle())));
        child.destroy();
        System.out.println(child.waitFor());
        try {
            new ProcessBuilder("no-such-program").start();
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
    }
}
