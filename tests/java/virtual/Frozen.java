// releases: 21 25
// modes: every verify int comp deopt
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import support.Await;

/** Frames keep their values, results, handlers and classes while their thread is off its carrier. */
public class Frozen {
    record Pair(int number, Object other) {
    }

    static void pause(int depth) {
        if (depth % 3 == 0) {
            Thread.yield();
        }
    }

    static long ofLong(int depth, long a, Object text) {
        Pair pair = new Pair(depth, text);
        pause(depth);
        long result = depth == 0 ? a : (long) ofDouble(depth - 1, a * 0.5, "d" + depth);
        pause(depth + 1);
        return result * 7 + a + pair.number() + pair.other().hashCode();
    }

    static double ofDouble(int depth, double a, String text) {
        float half = (float) a / 2;
        pause(depth);
        return (depth == 0 ? a : ofObject(depth - 1, 1, 2, 3, 4, 5, 6, 7L, text).length()) + half + text.length();
    }

    static String ofObject(int depth, int a, int b, int c, int d, int e, int f, long g, String text) {
        int[] cell = {depth};
        if (depth > 0) {
            ofNothing(depth - 1, cell);
        }
        pause(depth + 2);
        return text + (a + b + c + d + e + f + g) + cell[0];
    }

    static void ofNothing(int depth, int[] cell) {
        try {
            cell[0] += ofBoolean(depth) ? 1 : 2;
        } catch (ArithmeticException e) {
            pause(0);
            cell[0] += e.getMessage().length();
        } finally {
            pause(depth);
        }
    }

    static boolean ofBoolean(int depth) {
        long result = depth == 0 ? 0 : ofLong(depth - 1, depth, "b");
        pause(0);
        if (result % 5 == 0) {
            throw new ArithmeticException("at " + depth);
        }
        return result % 2 == 0;
    }

    static int endless(int depth) {
        if (depth == 100) {
            Thread.yield();
        }
        return endless(depth + 1) + 1;
    }

    public static int relayed(int number) {
        Thread.yield();
        return number + 1;
    }

    /** Only its frame keeps it loaded. */
    public static class Tenant {
        public static void start() {
            Thread.startVirtualThread(Tenant::stay).setName("tenant");
        }

        static void stay() {
            System.getProperties().put("tenant", Thread.currentThread());
            LockSupport.park();
            System.getProperties().put("left", new StringBuilder(Tenant.class.getName()).reverse().toString());
        }
    }

    static WeakReference<ClassLoader> startTenant() throws Exception {
        URL[] path = {Frozen.class.getProtectionDomain().getCodeSource().getLocation()};
        ClassLoader loader = new URLClassLoader(path, null);
        loader.loadClass("Frozen$Tenant").getMethod("start").invoke(null);
        return new WeakReference<>(loader);
    }

    static void unload() throws Exception {
        WeakReference<ClassLoader> loader = startTenant();
        Await.until(() -> System.getProperties().containsKey("tenant"));
        Thread tenant = (Thread) System.getProperties().remove("tenant");
        Await.state(tenant, Thread.State.WAITING);
        System.gc();
        print("loaded while parked", loader.get() != null);
        LockSupport.unpark(tenant);
        tenant.join();
        print("left", System.getProperties().get("left"));
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Callable<Long>> tasks = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                int seed = i;
                tasks.add(() -> {
                    long total = 0;
                    for (int round = 0; round < 400; round++) {
                        total = 31 * total + ofLong(round % 50 == 0 ? 400 : (seed + round) % 23, round, "start");
                        if (round % 150 == 0 && seed == 0) {
                            System.gc();
                        }
                    }
                    return total;
                });
            }
            for (Future<Long> result : executor.invokeAll(tasks)) {
                print("total", result.get());
            }

            MethodHandle handle = MethodHandles.lookup().findStatic(Frozen.class, "relayed",
                    MethodType.methodType(int.class, int.class));
            executor.submit(() -> {
                show("handle", () -> (int) handle.invokeExact(1));
                show("reflection", () -> Frozen.class.getMethod("relayed", int.class).invoke(null, 2));
                thrownBy("endless", () -> endless(0));
                show("afterwards", () -> relayed(3));
            }).get();
        }
        unload();
    }
}
