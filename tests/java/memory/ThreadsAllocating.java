// options: -Xmx48m
// modes: every verify
// tags: sanitize
import static support.Show.print;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import support.Await;

/** Threads that allocate, trade objects and ask for collections, all at once. */
public class ThreadsAllocating {
    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? null : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    public static void main(String[] args) throws Exception {
        AtomicReferenceArray<Tree> market = new AtomicReferenceArray<>(16);
        for (int i = 0; i < market.length(); i++) {
            market.set(i, Tree.of(9));
        }
        AtomicLong nodes = new AtomicLong();
        Await.together(6, () -> {
            for (int i = 0; i < 600; i++) {
                nodes.addAndGet(market.getAndSet(i % 16, Tree.of(9)).size());
                if (i % 200 == 0) {
                    System.gc();
                }
            }
        });
        print("nodes", nodes);
    }
}
