// releases: 21 25
// options: --add-opens=java.base/java.lang=ALL-UNNAMED
// modes: every comp deopt
import static support.Show.*;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import support.Await;

/** What stack walks show of a virtual thread's monitors, and of its carrier. */
public class Walks {
    static final Object OUTER = "outer", MIDDLE = "middle", INNER = "inner";

    /** As 21 does for jdk.tracePinnedThreads. */
    static void printMonitors() throws ReflectiveOperationException {
        Class<?> live = Class.forName("java.lang.LiveStackFrame");
        Method walker = live.getMethod("getStackWalker"), monitors = live.getMethod("getMonitors");
        walker.setAccessible(true);
        monitors.setAccessible(true);
        for (var frame : ((StackWalker) walker.invoke(null)).walk(frames -> frames.toList())) {
            Object[] held = (Object[]) monitors.invoke(frame);
            if (held.length > 0) {
                print(frame.getMethodName(), Arrays.stream(held).map(String::valueOf).sorted().toList());
            }
        }
    }

    static void descend(int depth) throws Exception {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        synchronized (INNER) {
            Thread.sleep(1);
            printMonitors();
        }
    }

    static synchronized void holdClass() throws Exception {
        descend(100);
    }

    static void holdTwo() {
        synchronized (OUTER) {
            synchronized (MIDDLE) {
                try {
                    holdClass();
                } catch (Exception e) {
                    print("thrown", e);
                }
            }
        }
    }

    static void carrier() throws InterruptedException {
        AtomicBoolean isRunning = new AtomicBoolean();
        Thread spinner = Thread.startVirtualThread(() -> {
            for (isRunning.set(true); isRunning.get(); ) {
                Thread.onSpinWait();
            }
        });
        Await.until(isRunning::get);
        for (var entry : Thread.getAllStackTraces().entrySet()) {
            Thread thread = entry.getKey();
            if (spinner.toString().endsWith("@" + thread.getName())) {
                var info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId(), 1);
                print("the carrier is in", thread.getStackTrace()[0].getMethodName(), entry.getValue()[0].getMethodName(),
                        info.getStackTrace()[0].getMethodName());
            }
        }
        isRunning.set(false);
        spinner.join();
    }

    public static void main(String[] args) throws Exception {
        holdTwo();
        Thread.startVirtualThread(Walks::holdTwo).join();
        carrier();
    }
}
