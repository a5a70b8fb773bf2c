import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The class files of a jar, a folder or a module of the JDK, and the class path that they need. */
record Library(String classPath, Map<String, Path> classes) {
    static Library module(String name) throws IOException {
        return of("", Path.of(URI.create("jrt:/" + name)));
    }

    static Library folder(String path) throws IOException {
        return of(path, Path.of(path));
    }

    static Library jar(Path jar, String classPath) throws IOException {
        return of(classPath, FileSystems.newFileSystem(jar).getPath("/"));
    }

    /** One of Debian's jars that needs no other. */
    static Library jar(String name) throws IOException {
        Path jar = Path.of(System.getProperty("jars"), name + ".jar");
        return jar(jar, jar.toString());
    }

    private static Library of(String classPath, Path root) throws IOException {
        Map<String, Path> classes = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            files.forEach(file -> {
                String name = root.relativize(file).toString();
                if (name.endsWith(".class") && !name.contains("-")) {
                    classes.put(name.substring(0, name.length() - 6).replace('/', '.'), file);
                }
            });
        }
        return new Library(classPath, classes);
    }
}
