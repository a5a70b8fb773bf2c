// status: 7

/** Runtime.halt skips the shutdown hooks. */
public class Halt {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        System.out.println("halting");
        Runtime.getRuntime().halt(7);
    }
}
