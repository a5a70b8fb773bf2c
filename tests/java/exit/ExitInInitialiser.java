// status: 255
// modes: stress

/** A program may exit before main, from the initialiser of its main class. */
public class ExitInInitialiser {
    static {
        System.out.print("no line end");
        System.out.flush();
        System.exit(-1);
    }

    public static void main(String[] args) {
        System.out.println("main must not run");
    }
}
