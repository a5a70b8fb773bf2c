// options: -Xmx128m -XX:+UseSerialGC -XX:PretenureSizeThreshold=1m
import static support.Show.*;

import java.lang.management.*;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.NotificationEmitter;

/** A pool tells when it has passed a threshold, and a thread how much it has allocated. */
public class Thresholds {
    static byte[] ballast;

    public static void main(String[] args) throws Exception {
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(p -> p.getType() == MemoryType.HEAP && p.isUsageThresholdSupported()).findFirst().get();
        BlockingQueue<String> news = new LinkedBlockingQueue<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                .addNotificationListener((note, unused) -> news.add(note.getType()), null, null);

        old.setUsageThreshold(24 << 20);
        print("below", old.getName(), old.isUsageThresholdExceeded(), old.getUsageThresholdCount());
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        ballast = new byte[32 << 20];
        print("allocated MiB", threads.getCurrentThreadAllocatedBytes() - before >> 20);
        print("above", news.take(), old.isUsageThresholdExceeded(), old.getUsageThresholdCount());

        old.setCollectionUsageThreshold(24 << 20);
        System.gc();
        print("after a collection", news.take(), old.isCollectionUsageThresholdExceeded());
    }
}
