// options: -Xmx96m
// modes: verify
// tags: sanitize
import static support.Show.print;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import support.Await;

/** Arrays are cloned in parts. Between them, another thread's collections move both arrays and the elements. */
public class LongCopies {
    public static void main(String[] args) throws Exception {
        AtomicBoolean isDone = new AtomicBoolean();
        Thread collector = Await.start("collector", () -> {
            while (!isDone.get()) {
                System.gc();
                Thread.sleep(1);
            }
        });
        for (int length : new int[] {0, 1, (1 << 18) - 1, 1 << 18, (1 << 18) + 1, 1_000_003}) {
            long[] numbers = new long[length];
            String[] names = new String[length];
            Arrays.setAll(numbers, i -> i * 0x1_0000_0001L + 1);
            for (int i = length - 1; i >= 0; i -= 1000) {
                names[i] = "name " + i;
            }
            int expected = Arrays.hashCode(names);
            for (int round = 0; round < 5; round++) {
                numbers = numbers.clone();
                names = names.clone();
            }
            print("length " + length, Arrays.hashCode(numbers), Arrays.hashCode(names) == expected,
                    names.getClass().getName());
        }
        isDone.set(true);
        collector.join();
    }
}
