// status: 9
import support.Await;

/** A hook that halts decides the status, even while another hook hangs. */
public class HaltInHook {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Await.sleep(Long.MAX_VALUE)));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("hook halts");
            Runtime.getRuntime().halt(9);
        }));
        System.exit(3);
    }
}
