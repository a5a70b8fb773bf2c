// modes: every verify
// tags: sanitize
import static support.Show.print;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import support.Await;

/** Weak and phantom references: when they are cleared, and when they are queued. */
public class WeakReferences {
    static Object held;
    static byte[] garbage;

    static class Entry extends WeakReference<Object> {
        final Object value = new StringBuilder("a subclass's fields are strong");

        Entry(Object key, ReferenceQueue<Object> queue) {
            super(key, queue);
        }
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        held = new Object();
        Entry weak = new Entry(held, queue);
        Reference<Object> plain = new WeakReference<>(held);
        System.gc();
        print("while held", weak.get() == held, weak.refersTo(held), queue.poll());
        held = null;
        System.gc();
        print("dropped", weak.get(), plain.get(), weak.refersTo(null), weak.value,
                queue.remove(60_000) == weak, queue.poll());

        held = new Object();
        Reference<Object> phantom = new PhantomReference<>(held, queue);
        System.gc();
        print("phantom while held", phantom.get(), phantom.refersTo(held), queue.poll());
        held = null;
        System.gc();
        print("phantom dropped", queue.remove(60_000) == phantom, phantom.refersTo(null));

        Reference<Object> cleared = new WeakReference<>(new Object(), queue);
        cleared.clear();
        Reference<Object> byHand = new WeakReference<>(args, queue);
        print("queued by hand", byHand.enqueue(), byHand.enqueue(), byHand.get(), queue.poll() == byHand);
        System.gc();
        print("a cleared reference is not queued", queue.remove(50), cleared.get());

        Reference<Object> young = new WeakReference<>(new Object());
        for (int i = 0; i < 1_000_000 && !young.refersTo(null); i++) {
            garbage = new byte[10_000];
        }
        print("cleared without System.gc", young.get());

        Reference<String> interned = new WeakReference<>(String.valueOf(1234567L << 20).intern());
        print("an interned string can die", Await.collected(() -> interned.get() == null));
        weakMap();
    }

    static void weakMap() {
        Map<Object, Integer> map = new WeakHashMap<>();
        Object[] kept = new Object[100];
        for (int i = 0; i < 10_000; i++) {
            map.put(kept[i % 100] = new Object(), i);
        }
        print("weak map", Await.collected(() -> map.size() == 100), map.get(kept[7]));
        Reference.reachabilityFence(kept);
    }
}
