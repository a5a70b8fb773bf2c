import java.io.PrintWriter;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** ListNatives FILE: writes the module, class, name and descriptor of each native method of the JDK. */
public class ListNatives {
    static final int MAJOR_VERSION = 7;

    public static void main(String[] args) throws Exception {
        Path modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        try (PrintWriter out = new PrintWriter(args[0]); Stream<Path> files = Files.walk(modules)) {
            for (Path file : files.filter(f -> f.toString().endsWith(".class")).toList()) {
                ClassNode node = new ClassNode();
                byte[] bytes = Files.readAllBytes(file);
                bytes[MAJOR_VERSION] = Opcodes.V17; // ASM refuses newer versions, which it could read.
                new ClassReader(bytes).accept(node, ClassReader.SKIP_CODE);
                node.methods.stream()
                        .filter(method -> (method.access & Opcodes.ACC_NATIVE) != 0)
                        .forEach(method -> out.println(
                                file.getName(1) + " " + node.name + " " + method.name + " " + method.desc));
            }
        }
    }
}
