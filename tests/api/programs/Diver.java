import java.util.concurrent.locks.LockSupport;

/**
 * args[1] threads recurse, one after another, until their stacks overflow. With "surface" each then comes back up and
 * idles, and with "stay" it idles down there. Prints the least depth that was reached.
 */
public class Diver {
    static boolean stays;

    static class Dive extends Thread {
        volatile boolean isDone; // An overflow could break a latch.
        int depth, bottom;

        void dive() {
            depth++;
            try {
                dive();
            } catch (StackOverflowError e) {
                bottom = Math.max(bottom, depth);
            }
            if (stays && --depth < bottom - 100) idle();
        }

        void idle() {
            isDone = true;
            for (;;) LockSupport.park();
        }

        @Override
        public void run() {
            dive();
            idle();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        stays = args[0].equals("stay");
        LockSupport.unpark(null); // Initialises the class while there is stack for that.
        int least = Integer.MAX_VALUE;
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            Dive dive = new Dive();
            dive.start();
            while (!dive.isDone) LockSupport.parkNanos(1_000_000);
            least = Math.min(least, dive.bottom);
        }
        System.out.println(least);
    }
}
