/** Has native code leave something in its process; see litter.c. */
public class Litter {
    static native int leave(String what);

    public static void main(String[] args) {
        System.load(args[0]);
        System.out.println("call " + leave(args[1]));
    }
}
