import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Holds a cache of small objects, and serves requests that make garbage and replace entries.
 *
 * <ul>
 * <li>{@code serve MIB SECONDS} prints the length of each young pause, as the program feels it.
 * <li>{@code collect MIB} asks for full collections, beside a thread that watches.
 * <li>{@code watch} only watches: it ticks every millisecond, and prints each record delay.
 * </ul>
 */
public class Cache {
    record Entry(String name, long[] history, List<Integer> tags) {}

    private static final int ENTRY_BYTES = 256; // About, with its place in the map.
    private static final int READS_PER_WRITE = 10;

    private final Map<Integer, Entry> entries = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final int size;
    private long served;

    Cache(int mebibytes) {
        size = (mebibytes << 20) / ENTRY_BYTES;
        for (int key = 0; key < size; key++) {
            write(key);
        }
    }

    private void write(int key) {
        entries.put(key, new Entry("entry " + key, new long[8], List.of(key + 1000, key + 2000)));
    }

    private void serveBatch() {
        for (int i = 0; i < READS_PER_WRITE; i++) {
            Entry entry = entries.get(random.nextInt(size));
            served += new StringBuilder(128).append(entry.name()).append(entry.tags()).toString().getBytes().length;
        }
        write(random.nextInt(size));
    }

    /** Both VMs list the young collector first. A batch with no pause takes microseconds. */
    private void serve(int seconds) {
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        List<Long> pauses = new ArrayList<>();
        long young = collectors.get(0).getCollectionCount(), full = collectors.get(1).getCollectionCount();
        for (long start = System.nanoTime(), before = start; before - start < seconds * 1_000_000_000L;) {
            serveBatch();
            long youngNow = collectors.get(0).getCollectionCount(), fullNow = collectors.get(1).getCollectionCount();
            long now = System.nanoTime();
            if (youngNow != young && fullNow == full) {
                pauses.add(now - before);
            }
            young = youngNow;
            full = fullNow;
            before = now;
        }
        pauses.forEach(System.out::println);
    }

    private static void watch() {
        System.out.println("watching");
        try {
            for (long longest = 0;;) {
                long before = System.nanoTime();
                Thread.sleep(1);
                long delay = System.nanoTime() - before;
                if (delay > longest) {
                    System.out.println(longest = delay);
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        if (args[0].equals("watch")) {
            watch();
        }
        Cache cache = new Cache(Integer.parseInt(args[1]));
        if (args[0].equals("serve")) {
            cache.serve(Integer.parseInt(args[2]));
            return;
        }
        Thread watcher = new Thread(Cache::watch);
        watcher.setDaemon(true);
        watcher.start();
        for (int i = 0; i < 3; i++) {
            Thread.sleep(20);
            System.gc();
            cache.serveBatch();
        }
        Thread.sleep(20);
    }
}
