import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Keeps so many thousand small objects, dumps its heap to each further argument, and stays. */
public class Dumper {
    private record Link(Link next, String text) {}

    private static Link chain;

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < Integer.parseInt(args[0]) * 1000; i++) {
            chain = new Link(chain, System.getProperty("password"));
        }
        StringBuilder outcomes = new StringBuilder("dumps:");
        for (int i = 1; i < args.length; i++) {
            try {
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[i], true);
                outcomes.append(" written;");
            } catch (IOException refused) {
                outcomes.append(' ').append(refused.getMessage()).append(';');
            }
        }
        System.out.println(outcomes);
        Thread.sleep(Long.MAX_VALUE);
    }
}
