/** Counts for ever, ten lines a second, and says when it is shut down. */
public class Ticker {
    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        String label = args.length > 0 ? args[0] : "tick";
        for (int i = 1; ; i++) {
            System.out.println(label + " " + i);
            Thread.sleep(100);
        }
    }
}
