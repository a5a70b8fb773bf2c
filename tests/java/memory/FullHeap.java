// options: -Xmx24m
// tags: slice
import static support.Show.*;

import java.lang.ref.Cleaner;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The library's helper threads outlive a heap that is quite full when they first have work. */
public class FullHeap {
    static Object[] waste;
    static Object early = new Object();

    static void fill() {
        for (int size = 1 << 20; size > 0; ) {
            try {
                Object[] more = new Object[size];
                more[0] = waste;
                waste = more;
            } catch (OutOfMemoryError e) {
                size /= 2;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> first = new WeakReference<>(early, queue);
        long end = System.nanoTime() + 500_000_000;
        fill();
        early = null;
        do {
            fill();
        } while (System.nanoTime() < end);
        waste = null;
        System.gc();
        print("the first is enqueued", queue.remove(10_000) == first);

        CountDownLatch cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);
        System.gc();
        print("a later one is cleaned", cleaned.await(10, TimeUnit.SECONDS));
    }
}
