import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The class files of a jar, a folder or a module of the JDK, and the class path that they need. */
record Library(String classPath, Map<String, Path> classes) {
    static Library module(String name) throws IOException {
        return of("", Path.of(URI.create("jrt:/" + name)));
    }

    static Library folder(String path) throws IOException {
        return of(path, Path.of(path));
    }

    /** The first jar, with the others on its class path. */
    static Library jar(String... names) throws IOException {
        String classPath = Arrays.stream(names)
                .map(name -> System.getProperty("jars") + "/" + name + ".jar")
                .collect(Collectors.joining(":"));
        return of(classPath, FileSystems.newFileSystem(Path.of(classPath.split(":")[0])).getPath("/"));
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
