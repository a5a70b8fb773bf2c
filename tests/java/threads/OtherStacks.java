// modes: every
import static support.Show.print;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import support.Await;

/** Reading the stack of another thread, whether it sleeps, waits for a lock or spins. */
public class OtherStacks {
    static volatile boolean spinning;
    static volatile boolean stop;

    static void spin() {
        spinning = true;
        while (!stop) {}
    }

    static synchronized void enter() {}

    /** Leaves out the frames of lambda classes, whose names differ from run to run. */
    static List<StackTraceElement> frames(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> !frame.getClassName().contains("$$Lambda"))
                .toList();
    }

    public static void main(String[] args) throws Exception {
        Thread sleeper = Await.start("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
        Thread spinner = Await.start("spinner", OtherStacks::spin);
        Await.state(sleeper, Thread.State.TIMED_WAITING);
        Await.until(() -> spinning);
        print("sleeper", frames(sleeper));
        print("spinner", spinner.getState(), frames(spinner));

        synchronized (OtherStacks.class) {
            Thread blocked = Await.start("blocked", OtherStacks::enter);
            Await.state(blocked, Thread.State.BLOCKED);
            print("blocked", frames(blocked));

            Set<String> names = new TreeSet<>();
            Thread.getAllStackTraces().forEach((thread, frames) -> {
                if (!thread.isDaemon()) {
                    names.add(thread.getName() + " in " + frames[0].getMethodName());
                }
            });
            print("all", names);
            print("the class library's own threads", Thread.getAllStackTraces().keySet().stream()
                    .map(Thread::getName)
                    .filter(Arrays.asList("Reference Handler", "Finalizer", "Common-Cleaner")::contains)
                    .sorted()
                    .toList());
        }
        stop = true;
        sleeper.interrupt();
    }
}
