// modes: every verify
import static support.Show.*;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.LongStream;
import support.Await;

/** java.util.concurrent, which rests on parking, var handles and Unsafe. */
public class ConcurrentLibrary {
    static class Fibonacci extends RecursiveTask<Integer> {
        final int n;

        Fibonacci(int n) {
            this.n = n;
        }

        @Override
        protected Integer compute() {
            if (n < 2) {
                return n;
            }
            Fibonacci first = new Fibonacci(n - 1);
            first.fork();
            return new Fibonacci(n - 2).compute() + first.join();
        }
    }

    public static void main(String[] args) throws Exception {
        Map<Integer, Integer> tally = new ConcurrentHashMap<>();
        LongAdder adder = new LongAdder();
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        int[] guarded = new int[2];
        CyclicBarrier barrier = new CyclicBarrier(4, () -> guarded[1]++);
        Await.together(4, () -> {
            for (int i = 0; i < 10_000; i++) {
                tally.merge(i % 1000, 1, Integer::sum);
                adder.add(i);
                lock.writeLock().lock();
                guarded[0]++;
                lock.writeLock().unlock();
                if (i % 1000 == 0) {
                    barrier.await();
                }
            }
        });
        print("shared", tally.size(), new TreeMap<>(tally).headMap(3), adder, guarded);
        print("fork and join", new Fibonacci(18).fork().join());
        print("parallel stream", LongStream.range(0, 100_000).parallel().map(n -> n * n).sum());

        ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
        SynchronousQueue<String> handOver = new SynchronousQueue<>();
        pool.schedule(() -> handOver.offer("handed over", 1, TimeUnit.MINUTES), 10, TimeUnit.MILLISECONDS);
        print("scheduled", handOver.take());
        show("future", CompletableFuture.supplyAsync(() -> 6, pool)
                .thenCombineAsync(CompletableFuture.supplyAsync(() -> 7), (a, b) -> a * b)::get);
        show("failed task", pool.submit(() -> 1 / args.length)::get);
        show("timeout", () -> pool.submit(handOver::take).get(10, TimeUnit.MILLISECONDS));
        pool.shutdownNow();
        print("pool ended", pool.awaitTermination(1, TimeUnit.MINUTES));
    }
}
