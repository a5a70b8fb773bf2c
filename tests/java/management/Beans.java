// options: -Xmx64m -Dcolour=blue
// tags: slice
import static support.Show.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.FileInputStream;
import java.lang.management.*;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** The platform beans follow what the program does, and every attribute can be read. */
public class Beans {
    static byte[] ballast;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(c -> c.getCollectionCount()).sum();
    }

    static long heapUsed(java.util.Map<String, MemoryUsage> pools) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getType() == MemoryType.HEAP)
                .mapToLong(p -> pools.get(p.getName()).getUsed()).sum();
    }

    static void memory() throws Exception {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        ballast = new byte[16 << 20];
        memory.gc();
        long full = memory.getHeapMemoryUsage().getUsed();

        BlockingQueue<GarbageCollectionNotificationInfo> news = new ArrayBlockingQueue<>(100);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener((note, unused) ->
                    news.offer(GarbageCollectionNotificationInfo.from((CompositeData) note.getUserData())), null, null);
        }
        System.gc();
        ballast = null;
        System.gc();
        GarbageCollectionNotificationInfo note;
        GcInfo info;
        do {
            note = news.take();
            info = note.getGcInfo();
        } while (heapUsed(info.getMemoryUsageBeforeGc()) - heapUsed(info.getMemoryUsageAfterGc()) < 15 << 20);
        print("notified", note.getGcAction(), info.getEndTime() >= info.getStartTime());
        print("heap", full - memory.getHeapMemoryUsage().getUsed() > 12 << 20, memory.getHeapMemoryUsage().getMax() >> 23 > 6,
                collections() >= before + 2, memory.getNonHeapMemoryUsage().getUsed() > 0);
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
        print("pools", pools.stream().anyMatch(p -> p.getType() == MemoryType.HEAP && p.getPeakUsage().getUsed() >= 16 << 20),
                pools.stream().allMatch(p -> p.getMemoryManagerNames().length > 0));
        pools.forEach(MemoryPoolMXBean::resetPeakUsage);
        print("reset", pools.stream().allMatch(p -> p.getType() != MemoryType.HEAP || p.getPeakUsage().getUsed() < 16 << 20));
        memory.setVerbose(true);
        boolean wasVerbose = memory.isVerbose();
        memory.setVerbose(false);
        print("verbose", wasVerbose, memory.isVerbose());
    }

    public static void main(String[] args) throws Exception {
        memory();
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        // The options of a mode come first, and java is run without them.
        List<String> options = runtime.getInputArguments().stream()
                .dropWhile(option -> option.matches("-X(int|comp|jit:.*|gc:.*)")).toList();
        print("runtime", options, runtime.getPid() == ProcessHandle.current().pid(),
                Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000);

        ClassLoadingMXBean loading = ManagementFactory.getClassLoadingMXBean();
        long loaded = loading.getTotalLoadedClassCount();
        new Object() {}.hashCode();
        print("classes", loading.getTotalLoadedClassCount() - loaded, loaded > 400);

        var system = ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class);
        long open = system.getOpenFileDescriptorCount();
        try (FileInputStream in = new FileInputStream("/dev/null")) {
            print("descriptors", system.getOpenFileDescriptorCount() - open);
        }
        print("system", system.getTotalMemorySize(), system.getAvailableProcessors(), system.getProcessCpuTime() > 0,
                system.getCpuLoad() <= 1, system.getProcessCpuLoad() <= 1);
        var user = new com.sun.security.auth.module.UnixSystem();
        print("user", user.getUsername(), user.getUid(), user.getGid(), user.getGroups());

        var diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String flag : List.of("UseCompressedOops", "ObjectAlignmentInBytes", "NoSuchFlag")) {
            show(flag, () -> diagnostic.getVMOption(flag).getValue());
        }

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.*:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    // The runtime's name would have the machine's looked up.
                    if (!attribute.getName().equals("Name")) {
                        server.getAttribute(name, attribute.getName());
                    }
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) {
                        throw e;
                    }
                }
            }
        }
    }
}
