/** One thread waits for at least 100 ms while another initialises a class. */
public class Contended {
    private static final Thread WAITER = new Thread(Contended::use, "waiter");

    static class Slow {
        static {
            WAITER.start();
            try {
                while (!isWaiting()) {
                    Thread.sleep(5);
                }
                Thread.sleep(300);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static boolean isWaiting() {
        StackTraceElement[] stack = WAITER.getStackTrace();
        return stack.length > 0 && stack[0].getMethodName().equals("use");
    }

    private static void use() {
        new Slow();
    }

    public static void main(String[] args) {
        use();
    }
}
