/** Has native code leave something in its process; see litter.c. Then makes a file, if one is named. */
public class Litter {
    static native int leave(String what);

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        System.out.println("call " + leave(args[1]));
        if (args.length > 2) {
            new java.io.FileOutputStream(args[2]).close();
        }
    }
}
