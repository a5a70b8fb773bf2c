// modes: every int
import static support.Show.print;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import support.Await;

/** Volatile ordering and atomic updates, between threads that really race. */
public class MemoryModel {
    static final int ROUNDS = 200_000;

    static class Flags {
        volatile int left;
        volatile int right;
        int seenByLeft;
        int seenByRight;
    }

    record Node(int value, Node next) {}

    static volatile long wide;
    static volatile boolean stop;

    public static void main(String[] args) throws Exception {
        storeThenLoad();
        tearing();
        atomics();
    }

    /** Without a fence after a volatile store, x86 lets both threads read zero. */
    static void storeThenLoad() throws Exception {
        Flags[] rounds = new Flags[ROUNDS];
        java.util.Arrays.setAll(rounds, i -> new Flags());
        Thread other = Await.start("left", () -> {
            for (Flags flags : rounds) {
                flags.left = 1;
                flags.seenByLeft = flags.right;
            }
        });
        for (Flags flags : rounds) {
            flags.right = 1;
            flags.seenByRight = flags.left;
        }
        other.join();
        int forbidden = 0;
        for (Flags flags : rounds) {
            forbidden += flags.seenByLeft + flags.seenByRight == 0 ? 1 : 0;
        }
        print("rounds in which neither saw the other", forbidden);
    }

    static void tearing() throws Exception {
        Thread writer = Await.start("writer", () -> {
            while (!stop) {
                wide = ~wide;
            }
        });
        int torn = 0;
        for (int i = 0; i < ROUNDS; i++) {
            long value = wide;
            torn += value == 0 || value == -1 ? 0 : 1;
        }
        System.gc();
        stop = true;
        writer.join();
        print("torn longs", torn);
    }

    static void atomics() throws Exception {
        AtomicInteger ids = new AtomicInteger();
        AtomicLongArray sums = new AtomicLongArray(2);
        AtomicReference<Node> stack = new AtomicReference<>();
        byte[] neighbours = new byte[4];
        Await.together(4, () -> {
            int id = ids.getAndIncrement();
            for (int i = 0; i < 20_001; i++) {
                sums.addAndGet(i & 1, 1L << 32);
                stack.updateAndGet(top -> new Node(id, top));
                neighbours[id]++;
            }
        });
        long total = 0;
        for (Node node = stack.get(); node != null; node = node.next()) {
            total += node.value();
        }
        print("atomic", sums, total, neighbours);
    }
}
