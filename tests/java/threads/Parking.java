// modes: every
import static support.Show.print;

import java.util.concurrent.locks.LockSupport;
import support.Await;

/** LockSupport: one permit, timeouts, and no lost wake-up. */
public class Parking {
    static volatile int turn;

    static void play(int parity, Thread[] players) {
        for (int next = parity; next < 10_000; next += 2) {
            while (turn != next) {
                LockSupport.park();
            }
            turn = next + 1;
            LockSupport.unpark(players[1 - parity]);
        }
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        LockSupport.unpark(main);
        System.gc();
        LockSupport.park();
        print("a permit given beforehand is used");

        LockSupport.parkNanos(1_000_000);
        LockSupport.parkNanos(-1);
        LockSupport.parkUntil(System.currentTimeMillis() + 5);
        LockSupport.parkUntil(0);
        LockSupport.parkUntil(-5);
        print("timeouts end");

        Thread parked = Await.start("parked", () -> {
            while (turn == 0) {
                LockSupport.parkNanos("the blocker", Long.MAX_VALUE);
            }
        });
        print("parked", Await.state(parked, Thread.State.TIMED_WAITING), LockSupport.getBlocker(parked));
        turn = 1;
        LockSupport.unpark(parked);
        parked.join();
        LockSupport.unpark(parked);
        LockSupport.unpark(new Thread());

        turn = 0;
        Thread[] players = {main, null};
        players[1] = Await.start("opponent", () -> play(1, players));
        play(0, players);
        players[1].join();
        print("turns", turn);
    }
}
