import java.io.File;
import java.lang.ref.Reference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Spends time in the way that its argument names. */
public class Causes {
    static volatile long sink;

    static class Helper {
        static void warm() {}

        static void use() {
            sink = Heavy.VALUE;
        }
    }

    static class Heavy extends Base {
        static final long VALUE = System.nanoTime();
    }

    static class Base {
        static final long BEGUN = System.nanoTime();
    }

    static class Outer {
        static final boolean DONE = pause() && Inner.DONE;

        static boolean pause() {
            nap(100);
            return true;
        }
    }

    static class Inner {
        static final boolean DONE = await();

        static boolean await() {
            System.out.println("initialising");
            while (!new File("go").exists()) {
                nap(20);
            }
            return true;
        }
    }

    static class Collects {
        static final boolean DONE = collect();

        static boolean collect() {
            for (int i = 0; i < 20; i++) {
                System.gc();
            }
            return true;
        }
    }

    static class First {
        static final long VALUE = System.nanoTime();
    }

    static class Second {
        static final long VALUE = System.nanoTime();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "trigger" -> {
                Helper.warm();
                Helper.use();
            }
            case "transient" -> {
                URL[] here = {Causes.class.getProtectionDomain().getCodeSource().getLocation()};
                for (int i = 0; i < 20; i++) {
                    try (URLClassLoader loader = new URLClassLoader(here, null)) {
                        loader.loadClass("Causes").getMethod("main", String[].class)
                                .invoke(null, (Object) new String[] {i == 10 ? "deep" : "trigger"});
                    }
                    System.gc();
                }
            }
            case "deep" -> descend(5000);
            case "open" -> sink = Outer.DONE ? 1 : 0;
            case "twins" -> {
                for (Runnable body : List.<Runnable>of(() -> sink = First.VALUE, () -> sink = Second.VALUE)) {
                    Thread twin = new Thread(body, "twin");
                    twin.start();
                    twin.join();
                }
            }
            case "callers" -> {
                rest();
                nap(300);
                LockSupport.parkNanos(200_000_000);
                nap(50);
            }
            case "collects" -> {
                // So much is live that the collections far outlast a wait for the processor.
                Object[] live = new Object[2_000_000];
                Arrays.setAll(live, i -> new Object());
                sink = Collects.DONE ? live.length : 0;
                Reference.reachabilityFence(live);
            }
            case "tool" -> new ProcessBuilder("sleep", "1").start().waitFor();
            case "worker" -> new Thread(() -> repeat(() -> nap(100)), "worker").start();
            case "warmer" -> {
                new Thread(() -> {
                    nap(1000);
                    System.out.println("warm");
                }, "warmer").start();
                nap(Long.MAX_VALUE);
            }
            case "crowd" -> {
                for (int i = 0; i < 200; i++) {
                    new Thread(() -> repeat(() -> nap(3))).start();
                }
                Thread.sleep(Long.MAX_VALUE);
            }
            case "hot" -> {
                new Thread(() -> nap(Long.MAX_VALUE), "idler").start();
                repeat(() -> sink = outer(sink));
            }
            case "queue" -> {
                Lock lock = new ReentrantLock();
                lock.lock();
                Thread waiter = new Thread(lock::lock);
                waiter.start();
                while (waiter.getState() != Thread.State.WAITING) {
                    nap(1);
                }
                // A pause must wait for the copy, so a tick may fall in it.
                byte[] bytes = new byte[100 << 20];
                repeat(() -> System.arraycopy(bytes, 0, bytes, 4096, bytes.length - 4096));
            }
            case "bursts" -> repeat(() -> {
                burst();
                nap(10);
            });
            case "garbage" -> {
                List<int[]> kept = new ArrayList<>();
                while (kept.size() < 500_000) {
                    kept.add(new int[2]);
                }
                repeat(System::gc);
                sink = kept.size();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void repeat(Runnable step) {
        step.run();
        System.out.println("repeating");
        while (sink != -1) {
            step.run();
        }
    }

    static void rest() {
        nap(100);
    }

    static long outer(long seed) {
        return inner(seed) & Long.MAX_VALUE;
    }

    static long inner(long seed) {
        for (int i = 0; i < 1000; i++) {
            seed = seed * 31 + (seed >>> 7) + i;
        }
        return seed;
    }

    /** Shorter than the time between two samples. */
    static void burst() {
        for (long end = System.nanoTime() + 700_000; System.nanoTime() < end; ) {
            sink = 0;
        }
    }

    static void descend(int depth) {
        if (depth == 0) {
            sink = First.VALUE;
            nap(20);
        } else {
            descend(depth - 1);
        }
    }

    static void nap(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
