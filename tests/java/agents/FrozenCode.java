// releases: 21 25
// options: -Djdk.attach.allowAttachSelf
// modes: comp deopt every
import static kit.Edit.*;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.util.concurrent.SynchronousQueue;
import kit.Agent;
import support.Await;

/** A virtual thread that is parked in compiled code, with the old method inlined, calls the new one afterwards. */
public class FrozenCode {
    static final int FIRST = 1_000_000;
    static final SynchronousQueue<Integer> LAPS = new SynchronousQueue<>(), ANSWERS = new SynchronousQueue<>();

    static class Target {
        static int value() {
            return FIRST;
        }
    }

    static class Junk {
    }

    static void serve() {
        try {
            for (;;) {
                int seen = 0;
                for (int laps = LAPS.take(); laps > 0; laps--) {
                    seen = Target.value();
                }
                ANSWERS.put(seen);
            }
        } catch (InterruptedException e) {
            print("ended", Target.value());
        }
    }

    static int ask() throws InterruptedException {
        LAPS.put(100);
        return ANSWERS.take();
    }

    public static void main(String[] args) throws Exception {
        Thread server = Thread.startVirtualThread(FrozenCode::serve);
        for (int version = FIRST + 1; version <= FIRST + 3; version++) {
            for (int i = 0; i < 2000; i++) {
                ask();
            }
            Await.state(server, Thread.State.WAITING);
            if (version == FIRST + 1) {
                Agent.attach();
            }
            Agent.redefine(Target.class, replace(bytesOf(Target.class), FIRST, version));
            for (int i = 0; i < 2; i++) { // To unload a class makes the compiler free what it can.
                MethodHandles.lookup().defineHiddenClass(bytesOf(Junk.class), false);
                System.gc();
            }
            print("answer", ask());
        }
        server.interrupt();
        server.join();
    }
}
