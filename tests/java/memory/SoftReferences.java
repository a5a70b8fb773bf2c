// options: -Xmx32m
// modes: verify
import static support.Show.print;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Soft references last while there is room, and are all cleared before memory runs out. */
public class SoftReferences {
    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> soft = new SoftReference<>(new int[1000], queue);
        Reference<Object> weak = new WeakReference<>(soft.get());
        System.gc();
        print("with room to spare", soft.get() != null, weak.get() != null);

        List<Reference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            cache.add(new SoftReference<>(new byte[200_000]));
        }
        print("a cache six times the heap", cache.size(), cache.get(0).get());

        List<byte[]> hog = new ArrayList<>();
        try {
            while (true) {
                hog.add(new byte[200_000]);
            }
        } catch (OutOfMemoryError e) {
            hog = null;
            print("after running out", soft.get(), weak.get(), cache.get(999).get(),
                    queue.remove(60_000) == soft);
        }

        soft = new SoftReference<>(new int[1000]);
        try {
            print("more than the whole heap", new byte[100_000_000].length);
        } catch (OutOfMemoryError e) {
            print("more than the whole heap", soft.get());
        }
    }
}
