import java.util.ArrayList;
import java.util.List;

/** Fills its heap, lets a little go, prints one line, and keeps the rest for ever. */
public class Hoarder {
    private static final List<byte[]> HOARD = new ArrayList<>(1 << 16);

    public static void main(String[] args) throws InterruptedException {
        try {
            while (true) {
                HOARD.add(new byte[1 << 14]);
            }
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < 8; i++) {
                HOARD.remove(HOARD.size() - 1);
            }
        }
        System.out.println("full");
        Thread.sleep(Long.MAX_VALUE);
    }
}
