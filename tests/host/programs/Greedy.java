import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Takes one kind of memory after another until there is no more, and lets go of each. */
public class Greedy {
    private record Link(Link next, WeakReference<Link> weak) {}

    private static int takeAll(Supplier<Object> source) {
        List<Object> kept = new ArrayList<>();
        try {
            while (true) {
                kept.add(source.get());
            }
        } catch (OutOfMemoryError full) {
            return kept.size();
        }
    }

    private static Link chain() {
        Link link = null;
        for (int i = 0; i < 1 << 14; i++) {
            link = new Link(link, new WeakReference<>(link));
        }
        return link;
    }

    private static void exhaust(String kind, Supplier<Object> source) {
        int count = takeAll(source);
        System.gc();
        System.out.println(kind + (count >= 20 ? " ran out" : " ran out after only " + count));
    }

    public static void main(String[] args) {
        exhaust("links", Greedy::chain);
        exhaust("arrays", () -> new byte[1 << 20]);
        exhaust("buffers", () -> ByteBuffer.allocateDirect(1 << 20));
    }
}
