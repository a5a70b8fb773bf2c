// modes: comp
import static support.Show.*;

/** Math stays within an ulp for huge angles that lie very near a multiple of a right angle. */
public class HugeAngles {
    static boolean agree(double fast, double strict) {
        return Math.abs(fast - strict) <= Math.ulp(strict);
    }

    public static void main(String[] args) {
        for (double x : new double[] {0x1.6ac5b262ca1ffp849, 0x1.81ae0dffa3b33p959, 0x1.604759040fb6fp68}) {
            for (double angle : new double[] {x, -x, 2 * x}) {
                print("" + angle, agree(Math.sin(angle), StrictMath.sin(angle)), agree(Math.cos(angle), StrictMath.cos(angle)),
                        agree(Math.tan(angle), StrictMath.tan(angle)));
            }
        }
    }
}
