// status: 1
// compare: stderr
// modes: every

/** An exception that ends a thread is reported. Only main's changes the exit status. */
public class Uncaught {
    static void fail(String message) {
        RuntimeException failure = new RuntimeException(message, new Error("cause"));
        failure.addSuppressed(new Exception("suppressed"));
        throw failure;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread worker = new Thread(() -> fail("in a worker"), "worker");
        worker.start();
        worker.join();

        Thread main = Thread.currentThread();
        support.Await.start("survivor", () -> {
            main.join();
            System.out.println("other threads outlive main's failure");
        });
        fail("in main");
    }
}
