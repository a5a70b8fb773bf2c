// options: -Xmx64m
// modes: every verify
// tags: sanitize
import static support.Show.print;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import support.Await;

/** finalize runs once, between the clearing of weak references and that of phantom ones. */
public class Finalizers {
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static volatile Phoenix risen;
    static volatile String thread;

    static class Counted implements Cloneable {
        Counted(boolean fail) {
            if (fail) {
                throw new IllegalStateException();
            }
        }

        Object copy() throws CloneNotSupportedException {
            return clone();
        }

        @Override
        protected void finalize() {
            FINALIZED.incrementAndGet();
            throw new IllegalStateException("ignored");
        }
    }

    static class Inherits extends Counted {
        Inherits() {
            super(false);
        }
    }

    static class Phoenix {
        final Object luggage = new StringBuilder("intact");

        @Override
        protected void finalize() {
            thread = Thread.currentThread().getName();
            FINALIZED.incrementAndGet();
            risen = this;
        }
    }

    static void expect(String label, int count) {
        Await.collected(() -> FINALIZED.get() >= count);
        print(label, FINALIZED.getAndSet(0));
    }

    public static void main(String[] args) throws Exception {
        risen = new Phoenix();
        Reference<Object> weak = new WeakReference<>(risen);
        Reference<Object> phantom = new PhantomReference<>(risen, null);
        risen = null;
        Await.collected(() -> risen != null);
        print("resurrected", thread, risen.luggage, weak.get(), phantom.refersTo(risen));
        risen = null;
        print("dies the second time", Await.collected(() -> phantom.refersTo(null)), risen);
        expect("finalized once", 1);

        for (int i = 0; i < 5000; i++) {
            new Inherits();
        }
        expect("inherited", 5000);
        new Counted(false).copy();
        expect("a clone too", 2);
        try {
            new Counted(true);
        } catch (IllegalStateException e) {
            expect("after a failed constructor", 1);
        }
        Inherits.class.getDeclaredConstructor().newInstance();
        System.gc();
        System.runFinalization();
        expect("made by reflection", 1);
    }
}
