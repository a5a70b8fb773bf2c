import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Prints what it is told of the machine: processors, twice; memory; and its heap, in MiB. */
public class Machine {
    public static void main(String[] args) {
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Runtime runtime = Runtime.getRuntime();
        System.out.printf("%d %d %d %d%n", runtime.availableProcessors(), system.getAvailableProcessors(),
                system.getTotalMemorySize() >> 20, runtime.maxMemory() >> 20);
    }
}
