import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.zip.CRC32;
import org.rocksdb.AbstractComparator;
import org.rocksdb.AbstractEventListener;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushJobInfo;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * RocksDB at a relative path, which must be in this copy's own directory. RocksDB's threads call
 * back into Java to compare keys and to report a flush.
 */
public class RocksStore {
    static final String PATH = "store";
    static final byte[] OWNER = "owner".getBytes(UTF_8);

    static class Descending extends AbstractComparator {
        Descending(ComparatorOptions options) {
            super(options);
        }

        @Override
        public String name() {
            return "descending";
        }

        @Override
        public int compare(ByteBuffer one, ByteBuffer other) {
            return other.compareTo(one);
        }
    }

    static class Flushes extends AbstractEventListener {
        final CountDownLatch first = new CountDownLatch(1);

        Flushes() {
            super(EnabledEventCallback.ON_FLUSH_COMPLETED);
        }

        @Override
        public void onFlushCompleted(RocksDB db, FlushJobInfo info) {
            first.countDown();
        }
    }

    static void fill(RocksDB db) throws RocksDBException {
        for (int i = 0; i < 20_000; i++) {
            db.put(("key " + i * 7919 % 15_000).getBytes(UTF_8), ("value " + i).repeat(8).getBytes(UTF_8));
            if (i % 5_000 == 4_999) {
                try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
                    db.flush(flush);
                }
            }
        }
        db.compactRange();
    }

    static void summarize(RocksDB db) {
        CRC32 digest = new CRC32();
        int count = 0;
        try (RocksIterator each = db.newIterator()) {
            for (each.seek("key 9999".getBytes(UTF_8)); each.isValid(); each.next(), count++) {
                digest.update(each.key());
                digest.update(each.value());
            }
        }
        System.out.println(count + " keys, " + digest.getValue());
    }

    public static void main(String[] args) throws Exception {
        RocksDB.loadLibrary();
        String own = Path.of("").toAbsolutePath().toString();
        try (ComparatorOptions plain = new ComparatorOptions(); Descending order = new Descending(plain);
                Flushes flushes = new Flushes(); Options options = new Options()) {
            options.setCreateIfMissing(true).setComparator(order).setListeners(List.of(flushes))
                    .setCompressionType(CompressionType.ZSTD_COMPRESSION);
            try (RocksDB db = RocksDB.open(options, PATH)) {
                System.out.println("is new: " + (db.get(OWNER) == null));
                db.put(OWNER, own.getBytes(UTF_8));
                fill(db);
                flushes.first.await();
                try {
                    RocksDB.open(options, PATH).close();
                } catch (RocksDBException e) {
                    System.out.println("opened twice: " + e.getStatus().getCode());
                }
            }
            System.out.println("is in its directory: " + Files.exists(Path.of(own, PATH, "CURRENT")));
            try (RocksDB db = RocksDB.open(options, PATH)) {
                System.out.println("is its own: " + own.equals(new String(db.get(OWNER), UTF_8)));
                summarize(db);
            }
        }
    }
}
