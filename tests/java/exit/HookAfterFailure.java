// status: 1

/** Hooks run after main throws, and one that throws itself changes nothing. */
public class HookAfterFailure {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("hook ran");
            throw new IllegalStateException("in the hook");
        }));
        throw new IllegalStateException("in main");
    }
}
