// options: -Xmx256m
// modes: verify
import static support.Show.print;

/** Structures that strain a collector: very long, very wide, very large and very small. */
public class Shapes {
    record Link(int value, Link next) {}

    public static void main(String[] args) {
        Link list = null;
        for (int i = 0; i < 2_000_000; i++) {
            list = new Link(i, list);
        }
        Object[] wide = new Object[1_000_000];
        for (int i = 0; i < wide.length; i++) {
            wide[i] = i % 2 == 0 ? new Object() : new byte[i % 9];
        }
        System.gc();
        long sum = 0;
        for (; list != null; list = list.next()) {
            sum += list.value();
        }
        for (int i = 1; i < wide.length; i += 2) {
            sum += ((byte[]) wide[i]).length;
        }
        print("long and wide", sum);
        wide = null;

        // Far more than the heap in all, and each must arrive zeroed.
        long dirt = 0;
        for (int i = 0; i < 30; i++) {
            long[] large = new long[5_000_000 + i];
            for (int at = i; at < large.length; at += 509) {
                dirt |= large[at];
            }
            java.util.Arrays.fill(large, 0, 200_000, -1);
            large[large.length - 1] = -1;
        }
        print("left over in new arrays", dirt);

        Runtime runtime = Runtime.getRuntime();
        System.gc();
        print("figures", runtime.freeMemory() <= runtime.totalMemory(),
                runtime.totalMemory() <= runtime.maxMemory(), runtime.maxMemory() <= 256 << 20,
                runtime.maxMemory() > 200 << 20, runtime.totalMemory() - runtime.freeMemory() < 60 << 20);
    }
}
