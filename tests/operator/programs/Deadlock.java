import java.util.concurrent.CountDownLatch;

/** Two threads that each want the other's monitor. Prints one line when both are stuck. */
public class Deadlock {
    private static final CountDownLatch HOLDING = new CountDownLatch(2);

    private static Thread contend(String name, Object first, Object second) {
        Thread thread = new Thread(() -> {
            synchronized (first) {
                HOLDING.countDown();
                while (HOLDING.getCount() > 0) {
                    Thread.yield();
                }
                synchronized (second) {
                    System.out.println("free");
                }
            }
        }, name);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Object a = new Object(), b = new Object();
        Thread left = contend("left", a, b), right = contend("right", b, a);
        while (HOLDING.getCount() > 0 || left.getState() != Thread.State.BLOCKED
                || right.getState() != Thread.State.BLOCKED) {
            Thread.sleep(10);
        }
        System.out.println("stuck");
    }
}
