// options: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// status: 143
import static support.Show.*;

import java.util.concurrent.LinkedBlockingQueue;
import jdk.internal.misc.Signal;

/** Signal handlers, for signals that the program sends itself. */
public class Signals {
    static void send(String name) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + ProcessHandle.current().pid()).start().waitFor();
    }

    public static void main(String[] args) throws Exception {
        for (String name : "HUP INT KILL USR1 CHLD CLD IO POLL IOT WINCH PWR STKFLT SYS RTMIN int NOTHING".split(" ")) {
            show(name, () -> new Signal(name).getNumber());
        }
        for (String name : "KILL STOP SEGV FPE ILL QUIT".split(" ")) {
            show("handle " + name, () -> Signal.handle(new Signal(name), signal -> {}));
        }

        LinkedBlockingQueue<String> heard = new LinkedBlockingQueue<>();
        Signal.Handler handler = signal -> heard.add(Thread.currentThread().getName() + " "
                + Thread.currentThread().isDaemon() + " " + Thread.currentThread().getThreadGroup().getName());
        Signal user = new Signal("USR1");
        print("was", Signal.handle(user, handler));
        Signal.raise(user);
        print("raised", heard.take());
        send("USR1");
        print("sent", heard.take());
        print("was", Signal.handle(user, Signal.Handler.SIG_IGN) == handler);
        send("USR1");
        print("was", Signal.handle(user, Signal.Handler.SIG_DFL));

        Runtime.getRuntime().addShutdownHook(new Thread(() -> print("hook ran")));
        send("TERM");
        Thread.sleep(100_000);
    }
}
