import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;
import org.fusesource.leveldbjni.JniDBFactory;
import org.iq80.leveldb.DB;
import org.iq80.leveldb.Options;
import org.xerial.snappy.Snappy;

/** Compression libraries that work on pinned arrays, from several threads while the collector runs; and LevelDB. */
public class NativeCodecs {
    static byte[] text(int seed) {
        Random random = new Random(seed);
        byte[] text = new byte[1 + random.nextInt(200_000)];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) ('a' + random.nextInt(1 + i % 7));
        }
        return text;
    }

    static int check(byte[] text, byte[] packed, byte[] unpacked) {
        if (!Arrays.equals(text, unpacked)) {
            throw new AssertionError("the text has changed");
        }
        return Arrays.hashCode(packed);
    }

    static int zstd(byte[] text) throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new ZstdOutputStream(packed)) {
            out.write(text);
        }
        try (InputStream in = new ZstdInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
            return check(text, packed.toByteArray(), in.readAllBytes())
                    + Zstd.compress(ByteBuffer.allocateDirect(text.length).put(text).flip(), 1).hashCode();
        }
    }

    static int lz4(byte[] text) {
        byte[] packed = LZ4Factory.nativeInstance().fastCompressor().compress(text);
        return check(text, packed, LZ4Factory.nativeInstance().fastDecompressor().decompress(packed, text.length))
                + XXHashFactory.nativeInstance().hash32().hash(text, 0, text.length, 0);
    }

    static int snappy(byte[] text) throws Exception {
        byte[] packed = Snappy.compress(text);
        return check(text, packed, Snappy.uncompress(packed));
    }

    static void printError(Callable<?> action) {
        try {
            action.call();
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Future<String>> results = IntStream.range(0, 200).mapToObj(seed -> threads.submit(() -> {
            byte[] text = text(seed);
            return zstd(text) + " " + lz4(text) + " " + snappy(text);
        })).toList();
        threads.shutdown();
        try (DB db = JniDBFactory.factory.open(new File("store"), new Options().createIfMissing(true))) {
            for (Future<String> result : results) {
                db.put(JniDBFactory.bytes(result.get()), text(1));
            }
            db.forEach(entry -> System.out.println(JniDBFactory.asString(entry.getKey())));
        }
        printError(() -> Zstd.decompress(text(1), 100));
        printError(() -> Snappy.uncompress(text(1)));
    }
}
