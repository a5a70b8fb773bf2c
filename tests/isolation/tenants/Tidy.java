import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.Deflater;

/** Holds one of each kind of resource, prints "ready", and prints "tidied" when it is unloaded. */
public class Tidy {
    private static Object[] held;

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("tidied")));
        FileChannel jar = FileChannel.open(Path.of(System.getProperty("java.class.path")));
        held = new Object[] {jar.map(FileChannel.MapMode.READ_ONLY, 0, 1), ByteBuffer.allocateDirect(64), new Deflater()};
        // The short sleep links the long one, so that nothing is left to fail when the unload begins.
        Thread.sleep(1);
        Cases.ready();
        Thread.sleep(Long.MAX_VALUE);
    }
}
