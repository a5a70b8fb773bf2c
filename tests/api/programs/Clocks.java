import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Has timers at a fixed rate, and tells what they and its clocks have done. */
public class Clocks {
    private static final int PERIOD_MILLIS = 20;

    /** Counts the runs of a timer since this run began, which is when the VM says that it has started. */
    private static final class Ticks extends TimerTask {
        private long startedAt;
        private long count;

        @Override
        public synchronized void run() {
            long now = ManagementFactory.getRuntimeMXBean().getStartTime();
            count = now == startedAt ? count + 1 : 1;
            startedAt = now;
        }

        /** How many more there were than the time allows. */
        synchronized long excess() throws InterruptedException {
            while (startedAt != ManagementFactory.getRuntimeMXBean().getStartTime() || count < 3) {
                wait(PERIOD_MILLIS);
            }
            return count - ManagementFactory.getRuntimeMXBean().getUptime() / PERIOD_MILLIS;
        }
    }

    public static void main(String[] args) throws Exception {
        List<Ticks> all = new ArrayList<>(List.of(new Ticks()));
        new Timer().scheduleAtFixedRate(all.get(0), 0, PERIOD_MILLIS);
        for (Object pool : List.of(Executors.newScheduledThreadPool(1), new ForkJoinPool(1))) {
            if (pool instanceof ScheduledExecutorService scheduler) {
                all.add(new Ticks());
                scheduler.scheduleAtFixedRate(all.get(all.size() - 1), 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            }
        }
        long millis = System.currentTimeMillis();
        long nanos = System.nanoTime();
        AtomicLong slept = new AtomicLong();
        Thread sleeper = new Thread(() -> {
            try {
                Thread.sleep(1000);
            } catch (InterruptedException unexpected) {
                return;
            }
            slept.set(System.nanoTime() - nanos);
        });
        sleeper.start();
        CompletableFuture<String> distant = new CompletableFuture<String>().completeOnTimeout("", 1, TimeUnit.DAYS);
        Desk.serve(question -> switch (question) {
            case "began" -> millis;
            case "nanos" -> System.nanoTime() - nanos;
            case "distant" -> distant.isDone();
            case "slept" -> {
                sleeper.join();
                yield slept.get();
            }
            default -> {
                long most = Long.MIN_VALUE;
                for (Ticks ticks : all) {
                    most = Math.max(most, ticks.excess());
                }
                yield most;
            }
        });
    }
}
