// tags: launcher slice
import static support.Show.*;

import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.List;
import support.Launcher;

/** The library's helper threads need no room in the heap for their first work, since there may be none. */
public class HelpersReady {
    static class Work {
        static volatile boolean isFinalized;

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            isFinalized = true;
        }

        public static void main(String[] args) throws Exception {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            PhantomReference<Object> phantom = new PhantomReference<>(new Object(), queue);
            new Work();

            // This thread must load nothing later either.
            ReferenceQueue<Object> other = new ReferenceQueue<>();
            new PhantomReference<>(null, other).enqueue();
            other.poll();
            Thread.sleep(1);
            System.out.println("ready");

            System.out.println("begin");
            System.gc();
            do {
                Thread.sleep(200);
            } while (!isFinalized || queue.poll() != phantom);
            System.out.println("end");

            var bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            for (Thread thread : Thread.getAllStackTraces().keySet())
                if (thread.getName().equals("Reference Handler"))
                    System.out.println("frugal " + (bean.getThreadAllocatedBytes(thread.getId()) < 1000));
        }
    }

    public static void main(String[] args) throws Exception {
        Process child = Launcher.command("-verbose:class", "-cp", Launcher.ownClassPath(), "HelpersReady$Work").start();
        List<String> lines = child.inputReader().lines().toList();
        print("status", child.waitFor());
        print("classes loaded meanwhile", lines.subList(lines.indexOf("begin") + 1, lines.indexOf("end")));
        print("the reference handler has taken no buffer of the heap", lines.contains("frugal true"));
    }
}
