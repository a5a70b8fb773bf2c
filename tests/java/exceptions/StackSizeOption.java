// options: -Xss256m
import static support.Show.*;

/** -Xss sizes the stack of main and of the threads that it starts. */
public class StackSizeOption {
    static int depth(int remaining) {
        return remaining == 0 ? 0 : depth(remaining - 1) + 1;
    }

    public static void main(String[] args) {
        show("main", () -> depth(400_000));
        new Thread(() -> show("another thread", () -> depth(400_000))).start();
    }
}
