import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.Deflater;

/** Takes one kind of thing until it is refused, then prints how many it got, and the refusal. */
public class Greedy {
    private static final int MIB = 1 << 20;
    private static int classes;

    public static void main(String[] args) throws Throwable {
        Cases.run(Greedy.class, args[0]);
    }

    private static void hoard(Callable<Object> source) {
        List<Object> kept = new ArrayList<>();
        try {
            while (true) {
                kept.add(source.call());
            }
        } catch (Throwable refusal) {
            int count = kept.size();
            kept.clear();
            System.out.println(count + " " + refusal);
        }
    }

    /** What is garbage at once must not run into the limit. */
    private static void churn(int times, Callable<Object> source) throws Exception {
        for (int i = 0; i < times; i++) {
            source.call();
        }
        System.out.println(times + " done");
    }

    /** An empty class with a long name, in a loader of its own. */
    static Class<?> defineClass() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(61);
        out.writeShort(5);
        int index = 1;
        for (String name : List.of("C".repeat(2000) + classes++, "java/lang/Object")) {
            out.writeByte(1);
            out.writeUTF(name);
            out.writeByte(7);
            out.writeShort(index);
            index += 2;
        }
        for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) {
            out.writeShort(word);
        }
        return new ClassLoader() {
            final Class<?> defined = defineClass(null, bytes.toByteArray(), 0, bytes.size());
        }.defined;
    }

    static void heap() {
        hoard(() -> new byte[MIB]);
    }

    static void directBuffers() {
        hoard(() -> ByteBuffer.allocateDirect(MIB));
    }

    static void droppedBuffers() throws Exception {
        churn(40, () -> ByteBuffer.allocateDirect(MIB));
    }

    static void unsafeMemory() throws Exception {
        var unsafe = Cases.unsafe();
        hoard(() -> unsafe.allocateMemory(MIB));
    }

    static void tinyBlocks() throws Exception {
        var unsafe = Cases.unsafe();
        hoard(() -> unsafe.allocateMemory(1));
    }

    static void deflaters() {
        hoard(Deflater::new);
    }

    static void droppedDeflaters() throws Exception {
        churn(200, Deflater::new);
    }

    static void classes() {
        hoard(Greedy::defineClass);
    }

    static void droppedClasses() throws Exception {
        churn(2000, Greedy::defineClass);
    }

    static void threads() {
        hoard(() -> Cases.spawn(Cases::stay));
        System.exit(0);
    }

    static void files() {
        hoard(() -> new FileInputStream("/dev/null"));
    }

    static void sockets() {
        hoard(SocketChannel::open);
    }

    private static void hoardMappings(FileChannel.MapMode mode) throws IOException {
        FileChannel file = new RandomAccessFile("mapped", "rw").getChannel();
        hoard(() -> file.map(mode, 0, MIB));
    }

    static void mappings() throws IOException {
        hoardMappings(FileChannel.MapMode.READ_WRITE);
    }

    static void privateMappings() throws IOException {
        hoardMappings(FileChannel.MapMode.PRIVATE);
    }

    private static int depth(int reached) {
        try {
            return depth(reached + 1);
        } catch (StackOverflowError e) {
            return reached;
        }
    }

    static void stack() {
        new Thread(null, () -> System.out.println(depth(0) + " frames"), "deep", Long.MAX_VALUE).start();
    }
}
