/** Prints one line, and exits through System.exit. */
public class HelloExit {
    public static void main(String[] args) {
        System.out.println("Hello, world");
        System.exit(0);
    }
}
