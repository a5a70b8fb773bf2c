import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;

/**
 * State of many kinds. Each seed changes some of it, and is answered with a checksum that depends
 * only on the seeds so far, so a copy on java gives the same answers.
 */
public final class Hoard implements LongUnaryOperator {
    private static final int NODES = 4000, BUFFERS = 8, LOADERS = 4, CLASSES_EACH = 40, VARIANTS = 3000;
    private static final int LONGS_IN_PAGE = 512, LONGS_IN_MIB = 1 << 17;

    private final Node[] nodes = new Node[NODES];
    private final ByteBuffer[] buffers = new ByteBuffer[BUFFERS];
    private final LongUnaryOperator[] plugins = new LongUnaryOperator[LOADERS * CLASSES_EACH];
    private final ReferenceQueue<Node> cleared = new ReferenceQueue<>();
    private final List<Reference<Node>> dropped = new ArrayList<>();
    private final long[][] ballast;
    private SplittableRandom random = new SplittableRandom(0);
    private long sum;

    private final class Node {
        final long[] values = random.longs(random.nextInt(1, 24)).toArray();
        final int number = random.nextInt(1 << 16);
        final String name = ("node " + number).intern();
        final int identity = System.identityHashCode(this);
        final Reference<Node> self = number % 2 == 0 ? new WeakReference<>(this, cleared) : new SoftReference<>(this);
        Node next;

        void check() {
            require(identity == System.identityHashCode(this), "an identity hash");
            require(self.get() == this, "a reference to a live object");
            require(("node " + number).intern() == name, "an interned string");
        }
    }

    /** The loaders define copies of this, with other digits in the name and the text. */
    public static final class Plugin implements LongUnaryOperator {
        private static long calls;

        @Override
        public long applyAsLong(long value) {
            return value % 97 == 0 ? seldom(value) : value * 31 + "variant 0000".hashCode() + calls++;
        }

        /** Needs a method that may never have run, and its table of lines. */
        private static long seldom(long value) {
            StackTraceElement top = new Throwable().getStackTrace()[0];
            return value + top.getLineNumber() + top.getClassName().hashCode();
        }
    }

    private static final class Loader extends ClassLoader {
        private static final String TEMPLATE = readTemplate();

        private static String readTemplate() {
            try (InputStream in = Hoard.class.getResourceAsStream("Hoard$Plugin.class")) {
                return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }

        LongUnaryOperator make(int variant) {
            String digits = Integer.toString(10_000 + variant).substring(1);
            byte[] bytes = TEMPLATE.replace("Hoard$Plugin", "Variant_" + digits).replace("t 0000", "t " + digits)
                    .getBytes(StandardCharsets.ISO_8859_1);
            try {
                return (LongUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    public Hoard(int ballastMib) {
        ballast = new long[ballastMib][LONGS_IN_MIB];
        Arrays.setAll(nodes, i -> new Node());
        Arrays.setAll(buffers, i -> newBuffer());
        for (int i = 0; i < LOADERS; i++) {
            replaceLoader(i);
        }
    }

    static void require(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what + " has changed");
        }
    }

    @Override
    public synchronized long applyAsLong(long seed) {
        random = new SplittableRandom(seed);
        switch (random.nextInt(8)) {
            case 0, 1 -> replaceNodes();
            case 2 -> buffers[random.nextInt(BUFFERS)] = newBuffer();
            case 3 -> replaceLoader(random.nextInt(LOADERS));
            case 4 -> changeBallast();
            case 5 -> runPlugins();
            case 6 -> readAll();
            default -> read(nodes[random.nextInt(NODES)]);
        }
        return sum;
    }

    private void add(long value) {
        sum = Long.rotateLeft(sum, 7) * 0x9e3779b97f4a7c15L + value;
    }

    private void replaceNodes() {
        for (int left = random.nextInt(400); left > 0; left--) {
            int index = random.nextInt(NODES);
            nodes[index].next = null;
            if (nodes[index].self instanceof WeakReference && dropped.size() < NODES) {
                dropped.add(nodes[index].self);
            }
            nodes[index] = new Node();
            nodes[random.nextInt(NODES)].next = nodes[index];
        }
        for (Reference<? extends Node> each; (each = cleared.poll()) != null; ) {
            require(each.get() == null, "a cleared reference");
        }
        dropped.removeIf(each -> {
            Node node = each.get();
            if (node != null) {
                node.check();
            }
            return node == null;
        });
    }

    private ByteBuffer newBuffer() {
        byte[] bytes = new byte[random.nextInt(1, 16) << 10];
        random.nextBytes(bytes);
        return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
    }

    private void replaceLoader(int index) {
        Loader loader = new Loader();
        int first = random.nextInt(VARIANTS);
        for (int i = 0; i < CLASSES_EACH; i++) {
            plugins[index * CLASSES_EACH + i] = loader.make(first + i);
        }
    }

    private void changeBallast() {
        for (long[] block : ballast) {
            block[random.nextInt(LONGS_IN_MIB / LONGS_IN_PAGE) * LONGS_IN_PAGE] += random.nextLong();
        }
    }

    /** One of them becomes hot. */
    private void runPlugins() {
        for (LongUnaryOperator plugin : plugins) {
            add(plugin.applyAsLong(sum));
        }
        LongUnaryOperator favourite = plugins[random.nextInt(LOADERS) * CLASSES_EACH];
        for (int i = 0; i < 3000; i++) {
            add(favourite.applyAsLong(i * 97L + 1));
        }
    }

    private void read(Node node) {
        node.check();
        add(node.name.hashCode());
        add(Arrays.hashCode(node.values));
        add(node.next == null ? 0 : node.next.values[0]);
    }

    private void readAll() {
        for (Node node : nodes) {
            read(node);
        }
        for (ByteBuffer buffer : buffers) {
            add(buffer.hashCode());
        }
        for (long[] block : ballast) {
            for (int i = 0; i < block.length; i += LONGS_IN_PAGE) {
                add(block[i]);
            }
        }
    }
}
