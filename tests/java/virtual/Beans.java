// releases: 21 25
// options: -Djdk.virtualThreadScheduler.parallelism=4
// modes: every comp
import static support.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import support.Await;

/** What the management beans say of virtual threads. */
public class Beans {
    static void parkForever() {
        while (true) {
            LockSupport.park();
        }
    }

    static void dump() throws Exception {
        Thread parked = Thread.ofVirtual().name("parked").start(Beans::parkForever);
        print("parked", Await.state(parked, Thread.State.WAITING));
        Path file = Path.of("dump.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), ThreadDumpFormat.TEXT_PLAIN);
        String text = Files.readString(file);
        print("in the dump", text.contains("\"parked\" virtual"), text.contains("Beans.parkForever"));
    }

    static Thread cross(Thread.Builder builder, Object held, Object wanted, CountDownLatch ready) {
        return builder.start(() -> {
            synchronized (held) {
                ready.countDown();
                while (ready.getCount() > 0) {
                    Thread.onSpinWait();
                }
                synchronized (wanted) {
                    print("not deadlocked");
                }
            }
        });
    }

    static void deadlock(String label, Thread.Builder first, Thread.Builder second) {
        Object left = new Object(), right = new Object();
        CountDownLatch ready = new CountDownLatch(2);
        Thread one = cross(first, left, right, ready), other = cross(second, right, left, ready);
        Await.state(one, Thread.State.BLOCKED);
        Await.state(other, Thread.State.BLOCKED);
        long[] found = ManagementFactory.getThreadMXBean().findDeadlockedThreads();
        print(label, found == null ? 0 : found.length);
    }

    public static void main(String[] args) throws Exception {
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (Runtime.version().feature() >= 25) {
            print("locking mode", diagnostics.getVMOption("LockingMode").getValue());
        }
        dump();
        deadlock("both virtual", Thread.ofVirtual(), Thread.ofVirtual());
        deadlock("one virtual", Thread.ofPlatform().daemon(), Thread.ofVirtual());
        deadlock("none virtual", Thread.ofPlatform().daemon(), Thread.ofPlatform().daemon());
    }
}
