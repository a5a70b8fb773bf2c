// options: --add-exports java.management/sun.management=ALL-UNNAMED
import static support.Show.show;

import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.security.Security;
import java.util.Arrays;
import javax.smartcardio.TerminalFactory;
import org.ietf.jgss.GSSManager;
import sun.management.ManagementFactoryHelper;

/** What services and their metrics libraries ask of the JDK's other modules as they start. */
public class OptionalFacilities {
    public static void main(String[] args) {
        show("providers", () -> Arrays.stream(Security.getProviders()).map(p -> p.getName() + p.getServices().size()).toList());
        show("smart cards", () -> TerminalFactory.getDefault() != null);
        show("GSS", () -> GSSManager.getInstance().getMechs().length);
        show("other VMs", () -> VirtualMachine.list() != null);
        show("compiling", () -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0);

        var runtime = ManagementFactoryHelper.getHotspotRuntimeMBean();
        show("pauses", () -> {
            long before = runtime.getSafepointCount();
            System.gc();
            return runtime.getSafepointCount() > before && runtime.getTotalSafepointTime() >= runtime.getSafepointSyncTime();
        });
        var threads = ManagementFactoryHelper.getHotspotThreadMBean();
        show("internal threads", () -> threads.getInternalThreadCpuTimes() != null);
    }
}
