import java.nio.file.Files;
import java.nio.file.Path;

/** Says that it is ready, waits for the file in its argument to appear, and prints 16 MiB. */
public class Flood {
    public static void main(String[] args) throws InterruptedException {
        System.out.println("ready");
        while (!Files.exists(Path.of(args[0]))) {
            Thread.sleep(10);
        }
        byte[] block = new byte[1 << 16];
        for (int i = 0; i < 256; i++) {
            System.out.write(block, 0, block.length);
            Thread.sleep(10);
        }
    }
}
