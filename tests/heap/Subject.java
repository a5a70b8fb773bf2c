import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Holds objects in every way that a heap dump must show. Its arguments say what it does then. */
public class Subject {
    static class Base {
        boolean z = true;
        byte b = -2;
        Object inherited = "héllo €";
    }

    static class Values extends Base {
        static long total = Long.MIN_VALUE + 7;
        static char letter = '€';
        char c = 'x';
        short s = -300;
        int i = 1 << 30;
        float f = 1.5f;
        long j = -1L << 40;
        double d = Math.PI;
        Object nothing;
        Object type = Base.class;
        Object primitive = int.class;
        Object[] arrays = {new boolean[] {true, false}, new byte[] {-1, 2}, new char[] {'a', '€'},
            new short[] {-2, 3}, new int[] {1 << 20}, new float[] {-0.25f}, new long[] {1L << 50},
            new double[] {1e100}, new int[0], new Base[][] {null, {}}};
    }

    static class Cache {
        static Map<Integer, byte[]> entries = new HashMap<>();
        static SoftReference<byte[]> soft = new SoftReference<>(new byte[9 << 20]);
        static WeakReference<Object> weak = new WeakReference<>(entries);
    }

    /** Two lists share their elements, which only this retains. */
    static class Twins {
        final List<long[]> first = new ArrayList<>();
        final List<long[]> second = new LinkedList<>();
    }

    static class Service {
        final List<int[]> orders = new ArrayList<>();
        final List<int[]> users = new ArrayList<>();
    }

    static class Link {
        Link next;
    }

    static class Local {
        final byte[] load = new byte[3 << 20];
    }

    static class Lock {}

    static class Dead {}

    static class Hoard {
        final long[] load = new long[1 << 12];
        Hoard next;
    }

    /** Defined again by a loader that only one of its instances keeps alive. */
    public static class Plugin {
        static final Object DATA = new short[1 << 19];
    }

    static class PluginLoader extends ClassLoader {
        Object make() throws Exception {
            byte[] file = Subject.class.getResourceAsStream("Subject$Plugin.class").readAllBytes();
            return defineClass(null, file, 0, file.length).getConstructor().newInstance();
        }
    }

    static Values values = new Values();
    static Twins twins = new Twins();
    static Service service = new Service();
    static Link chain;
    static Object plugin;
    static volatile Object passing;

    static void stock() throws Exception {
        for (int i = 0; i < 128; i++) {
            Cache.entries.put(i, new byte[1 << 16]);
        }
        for (int i = 0; i < 96; i++) {
            twins.first.add(new long[1 << 13]);
            service.orders.add(new int[7 << 10]);
            service.users.add(new int[5 << 10]);
        }
        twins.second.addAll(twins.first);
        for (int i = 0; i < 20_000; i++) {
            Link link = new Link();
            link.next = chain;
            chain = link;
        }
        plugin = new PluginLoader().make();
    }

    static void hold(CountDownLatch holding) {
        Local local = new Local();
        synchronized (new Lock()) {
            holding.countDown();
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        }
        Reference.reachabilityFence(local);
    }

    static void exhaust() {
        try {
            for (Hoard all = null; ; ) {
                Hoard more = new Hoard();
                more.next = all;
                all = more;
            }
        } catch (OutOfMemoryError full) {
            System.out.println("caught");
        }
    }

    static void dump(String path, boolean live) {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        passing = new Dead();
        passing = null;
        try {
            bean.dumpHeap(path, live);
            System.out.println("dumped");
        } catch (Exception refused) {
            System.out.println(refused);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            String[] parts = step.split("=", 2);
            switch (parts[0]) {
                case "stock" -> {
                    stock();
                    CountDownLatch holding = new CountDownLatch(1);
                    Thread holder = new Thread(() -> hold(holding), "holder");
                    holder.setDaemon(true);
                    holder.start();
                    holding.await();
                    while (holder.getState() != Thread.State.TIMED_WAITING) {
                        Thread.sleep(1);
                    }
                    System.gc();
                }
                case "live", "all" -> dump(parts[1], parts[0].equals("live"));
                case "exhaust" -> exhaust();
                case "stay" -> {
                    System.out.println("ready");
                    Thread.sleep(Long.MAX_VALUE);
                }
                default -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                        .setVMOption(parts[0], parts[1]);
            }
        }
    }
}
