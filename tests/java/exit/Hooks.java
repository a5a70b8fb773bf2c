// modes: every
// tags: sanitize
import static support.Show.*;

import java.util.concurrent.Exchanger;
import support.Await;

/** A program ends with its last ordinary thread. Hooks then run together, while daemons go on. */
public class Hooks {
    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        Exchanger<String> withHook = new Exchanger<>(), withDaemon = new Exchanger<>();
        runtime.addShutdownHook(new Thread(() -> attempt("first hook", () -> {
            print("heard from", withHook.exchange(""), withDaemon.exchange(""));
            attempt("adding a hook now", () -> runtime.addShutdownHook(new Thread()));
        })));
        runtime.addShutdownHook(new Thread(() -> offer(withHook, "another hook")));

        Thread removed = new Thread(() -> print("a removed hook ran"));
        runtime.addShutdownHook(removed);
        attempt("adding one twice", () -> runtime.addShutdownHook(removed));
        print("removed", runtime.removeShutdownHook(removed));

        Thread daemon = new Thread(() -> {
            offer(withDaemon, "a daemon");
            while (true) {}
        });
        daemon.setDaemon(true);
        daemon.start();

        Thread main = Thread.currentThread();
        Await.start("worker", () -> {
            main.join();
            print("main has ended", main.getState(), main.isAlive());
            Await.start("successor", () -> {
                Thread.sleep(50);
                print("a thread started after main still counts");
            });
        });
    }

    static void offer(Exchanger<String> exchanger, String text) {
        try {
            exchanger.exchange(text);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
