// modes: comp
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/** What JLS 17.4 forbids a compiler to hoist, merge or reorder. Each count of violations is 0. */
public class MemoryModel {
    static final int ROUNDS = 300_000;

    static volatile boolean flag;
    static volatile int published;
    static boolean plainFlag;
    static int payload, guarded;
    static volatile long wide;
    static Frozen frozen = new Frozen(0);

    record Frozen(int value, int[] copies) {
        Frozen(int value) {
            this(value, new int[] {value, value});
        }
    }

    static void together(Runnable one, Runnable other) throws InterruptedException {
        Thread thread = new Thread(other);
        thread.start();
        one.run();
        thread.join();
    }

    /** The loop has long been compiled when the other thread ends it. */
    static void ends(String label, Runnable loop) throws InterruptedException {
        flag = plainFlag = false;
        together(loop, () -> {
            try {
                Thread.sleep(60);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            synchronized (MemoryModel.class) {
                plainFlag = true;
            }
            flag = true;
        });
        print(label, "ended");
    }

    static synchronized boolean lockedRead() {
        return plainFlag;
    }

    static void messages() throws InterruptedException {
        int[] violations = {0};
        together(() -> {
            for (int i = 1; i <= ROUNDS; i++) {
                payload = i;
                published = i;
                wide = i * 0x100000001L;
                frozen = new Frozen(i);
            }
        }, () -> {
            for (int seen = 0; seen < ROUNDS;) {
                int stale = payload;
                seen = published;
                long halves = wide;
                Frozen racy = frozen;
                boolean isSound = payload >= seen && stale >= 0 && (int) halves == (int) (halves >> 32)
                        && racy.copies[1] == racy.value;
                violations[0] += isSound ? 0 : 1;
            }
        });
        print("messages", violations[0]);
    }

    static class Pair {
        volatile int left, right;
        int sawLeft, sawRight;
    }

    /** Of two threads that each write and then read, one must see the other's write. */
    static void storesBeforeLoads() throws InterruptedException {
        Pair[] pairs = new Pair[ROUNDS];
        Arrays.setAll(pairs, i -> new Pair());
        AtomicInteger arrivals = new AtomicInteger();
        together(() -> {
            for (int i = 0; i < ROUNDS; i++) {
                meet(arrivals, i);
                pairs[i].left = 1;
                pairs[i].sawRight = pairs[i].right;
            }
        }, () -> {
            for (int i = 0; i < ROUNDS; i++) {
                meet(arrivals, i);
                pairs[i].right = 1;
                pairs[i].sawLeft = pairs[i].left;
            }
        });
        print("stores before loads", Arrays.stream(pairs).filter(p -> p.sawLeft + p.sawRight == 0).count());
    }

    static void meet(AtomicInteger arrivals, int round) {
        if (round % 2000 == 0) {
            arrivals.incrementAndGet();
            while (arrivals.get() < 2 * (round / 2000 + 1)) {
                Thread.yield();
            }
        }
    }

    static void counters() throws InterruptedException {
        AtomicLong atomic = new AtomicLong();
        AtomicIntegerArray elements = new AtomicIntegerArray(2);
        Runnable count = () -> {
            for (int i = 0; i < ROUNDS; i++) {
                synchronized (atomic) {
                    guarded++;
                }
                atomic.addAndGet(i);
                elements.updateAndGet(i & 1, n -> n + 1);
            }
        };
        together(count, count);
        print("counters", guarded, atomic, elements);
    }

    static final VarHandle PLAIN_FLAG;

    static {
        try {
            PLAIN_FLAG = MethodHandles.lookup().findStaticVarHandle(MemoryModel.class, "plainFlag", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        ends("volatile", () -> {
            while (!flag) {}
        });
        ends("lock", () -> {
            while (!lockedRead()) {}
        });
        ends("opaque", () -> {
            while (!(boolean) PLAIN_FLAG.getOpaque()) {}
        });
        ends("fence", () -> {
            while (!plainFlag) {
                VarHandle.acquireFence();
            }
        });
        messages();
        storesBeforeLoads();
        counters();
    }
}
