/** Prints one line, then sleeps for the milliseconds given, or for ever. */
public class Sleeper {
    public static void main(String[] args) throws InterruptedException {
        System.out.println("sleeping");
        Thread.sleep(args.length > 0 ? Long.parseLong(args[0]) : Long.MAX_VALUE);
    }
}
