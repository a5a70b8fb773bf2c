// options: -Xmx24m
// modes: verify
// tags: sanitize
import static support.Show.*;

import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;

/** Exhausting the heap, by every kind of allocation, is an error that the program can survive. */
public class OutOfMemory {
    record Link(Object value, Link next) {}

    static void fill(Value source) throws Throwable {
        for (Link all = null; ; ) {
            all = new Link(source.get(), all);
        }
    }

    public static void main(String[] args) throws Exception {
        attempt("one array", () -> print("unreached", new byte[100 << 20].length));
        attempt("size overflows 32 bits", () -> print("unreached", new long[1 << 30].length));
        attempt("longest array", () -> print("unreached", new int[Integer.MAX_VALUE].length));
        attempt("many dimensions", () -> print("unreached", new int[1000][1000][1000].length));
        attempt("reflection", () -> Array.newInstance(String.class, 1 << 28));
        attempt("string", () -> "x".repeat(1 << 28));

        long[] original = new long[1000];
        attempt("small objects", () -> fill(Object::new));
        attempt("clones", () -> fill(original::clone));
        attempt("concatenation", () -> fill(() -> "text " + original.length));
        thrownBy("exceptions", () -> fill(Throwable::new));

        AtomicInteger caught = new AtomicInteger();
        Object gate = new Object();
        Await.together(3, () -> {
            synchronized (gate) {
                try {
                    fill(() -> new byte[5000]);
                } catch (OutOfMemoryError e) {
                    caught.incrementAndGet();
                }
            }
        });
        print("in other threads", caught);
        print("the heap is usable again", new byte[12 << 20].length);
    }
}
