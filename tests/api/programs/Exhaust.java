/** Asks for more than its heap holds, swallows the error, and with an argument then waits. */
public class Exhaust {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("pid " + ProcessHandle.current().pid());
        try {
            System.out.println(new long[1 << 28].length);
        } catch (OutOfMemoryError e) {
            System.out.println("swallowed");
        }
        if (args.length > 0) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
