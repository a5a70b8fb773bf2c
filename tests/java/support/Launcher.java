package support;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

/** For tests tagged "launcher": prepares programs, and starts the VM under test on them. */
public final class Launcher {
    private Launcher() {}

    /** The command that stands for "java", followed by the arguments. */
    public static ProcessBuilder command(String... arguments) {
        List<String> words = new ArrayList<>(System.getenv("LAUNCHER").lines().toList());
        words.addAll(List.of(arguments));
        System.out.println("$ " + String.join(" ", arguments));
        return new ProcessBuilder(words);
    }

    /** Runs the VM, and prints its output, its errors and its exit status. */
    public static void launch(String... arguments) throws Exception {
        finish(command(arguments));
    }

    public static void finish(ProcessBuilder builder) throws Exception {
        int status = run(builder);
        System.out.print(Show.stable(Files.readString(Path.of("stdout"))));
        Files.readAllLines(Path.of("stderr")).forEach(line -> Show.print("stderr", Show.stable(line)));
        Show.print("status", status);
    }

    /** For errors that each VM words in its own way: prints only whether it names the cause. */
    public static void refused(String cause, String... arguments) throws Exception {
        int status = run(command(arguments));
        String text = Files.readString(Path.of("stdout")) + Files.readString(Path.of("stderr"));
        Show.print("status", status, text.contains(cause) ? "naming " + cause : text);
    }

    /** Assembler text for a program that prints the object that the instructions leave. */
    public static String printing(String name, String code) {
        return """
                public class %s
                public static main([String)V {
                    getstatic java/lang/System.out:Ljava/io/PrintStream;, %s
                    invokevirtual java/io/PrintStream.println(Object)V, return }
                """.formatted(name, code);
    }

    /** Assembles classes into a folder. */
    public static void classes(String folder, String text) throws IOException {
        for (Map.Entry<String, byte[]> entry : Assembler.assemble(text).entrySet()) {
            Path file = Path.of(folder, fileName(entry.getKey()));
            Files.createDirectories(file.getParent());
            Files.write(file, entry.getValue());
        }
    }

    /** Writes a jar of classes, with these manifest lines. A key with a slash is taken as a path. */
    public static void jar(String path, String manifest, Map<String, byte[]> classes) throws IOException {
        Files.createDirectories(Path.of(path).toAbsolutePath().getParent());
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(Path.of(path)))) {
            out.putNextEntry(new JarEntry(JarFile.MANIFEST_NAME));
            out.write(("Manifest-Version: 1.0\n" + manifest + "\n").getBytes());
            for (Map.Entry<String, byte[]> entry : classes.entrySet()) {
                String name = entry.getKey();
                out.putNextEntry(new JarEntry(name.contains("/") ? name : fileName(name)));
                out.write(entry.getValue());
            }
        }
    }

    /** The class path of the test itself, for starting one of its nested classes. */
    public static String ownClassPath() {
        return System.getProperty("java.class.path");
    }

    private static String fileName(String className) {
        return className.replace('.', '/') + ".class";
    }

    private static int run(ProcessBuilder builder) throws Exception {
        Process process = builder.redirectOutput(new File("stdout")).redirectError(new File("stderr")).start();
        process.getOutputStream().close();
        return process.waitFor();
    }
}
