import java.io.File;

/**
 * With "fail", runs out of memory while many methods wait to be compiled. Otherwise runs one hot
 * method from the moment that the file in its argument exists.
 */
public class Warming {
    private static long mixed;

    public static void main(String[] args) throws InterruptedException {
        if (args[0].equals("fail")) {
            for (int i = 0; i < 300; i++) {
                mixed += String.format("%5d %s %e", i, "a", i / 3.0).split("\\s+").length;
            }
            mixed += new long[1 << 28].length;
        }
        System.out.println("up");
        while (!new File(args[0]).exists()) {
            Thread.sleep(10);
        }
        for (long i = 0; ; i++) {
            mixed = mixed * 31 + i;
        }
    }
}
