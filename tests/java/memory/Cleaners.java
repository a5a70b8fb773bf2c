// options: -XX:MaxDirectMemorySize=16m -Dsun.nio.MaxDirectMemorySize=1K
// modes: every
import static support.Show.*;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;

/** Cleaners, and the direct buffers that depend on them to give their memory back. */
public class Cleaners {
    public static void main(String[] args) {
        Cleaner cleaner = Cleaner.create();
        AtomicInteger cleaned = new AtomicInteger();
        Object kept = new Object();
        Cleaner.Cleanable byHand = cleaner.register(kept, () -> cleaned.addAndGet(1000));
        for (int i = 0; i < 100; i++) {
            cleaner.register(new Object(), cleaned::incrementAndGet);
        }
        Await.collected(() -> cleaned.get() >= 100);
        print("only the dropped objects", cleaned);
        byHand.clean();
        byHand.clean();
        print("by hand, once", cleaned);
        Reference.reachabilityFence(kept);

        long total = 0;
        for (int i = 0; i < 100; i++) {
            total += ByteBuffer.allocateDirect(2 << 20).put(i, (byte) 1).capacity();
        }
        print("direct memory far past its limit, a little at a time", total);
        thrownBy("all at once", () -> ByteBuffer.allocateDirect(17 << 20));
    }
}
