import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A service that performs its arguments and prints its port. It then performs each line that it is
 * sent, and answers "ok". A step is a command, and its operand after a colon.
 */
public class Dozer {
    private static final int BLOCK_WORDS = 1024;
    private static final List<long[]> BLOCKS = new ArrayList<>();
    private static final List<IntUnaryOperator> PLUGINS = new ArrayList<>();
    private static final Object MONITOR = new Object();
    private static volatile Object sink;

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            perform(step);
        }
        try (ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            System.out.println(listener.getLocalPort());
            while (true) {
                serve(listener.accept());
            }
        }
    }

    private static void serve(Socket client) throws Exception {
        try (client) {
            BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream()), 128);
            for (String line; (line = in.readLine()) != null; ) {
                perform(line);
                client.getOutputStream().write(new byte[] {'o', 'k', '\n'});
            }
        }
    }

    private static void perform(String step) throws Exception {
        int colon = step.indexOf(':');
        String operand = step.substring(colon + 1);
        switch (colon < 0 ? step : step.substring(0, colon)) {
            case "ping" -> sink = null;
            case "keep" -> keep(Integer.parseInt(operand));
            case "drop" -> BLOCKS.clear();
            case "plug" -> plug(Integer.parseInt(operand));
            case "unplug" -> PLUGINS.clear();
            case "heat" -> heat();
            case "check" -> check();
            case "reflect" -> reflect();
            case "gc" -> System.gc();
            case "churn" -> churn(Integer.parseInt(operand));
            case "work" -> work(Integer.parseInt(operand));
            case "rest" -> Thread.sleep(Integer.parseInt(operand));
            case "contend" -> contend();
            case "spawn" -> new Job("ping", false).start();
            case "once" -> new Job(operand, false).start();
            case "repeat" -> new Job(operand, true).start();
            case "native" -> System.load(operand);
            case "attach" -> attach();
            default -> throw new IllegalArgumentException(step);
        }
    }

    /** Starts a native thread that calls check from time to time. */
    private static native void attach();

    private static void keep(int mebibytes) {
        for (int i = 0; i < mebibytes * 128; i++) {
            long[] block = new long[BLOCK_WORDS];
            block[0] = block[BLOCK_WORDS / 2] = BLOCKS.size() + 1;
            BLOCKS.add(block);
        }
    }

    private static void plug(int count) throws Exception {
        String template;
        try (InputStream in = Dozer.class.getResourceAsStream("Dozer$Plugin000000.class")) {
            template = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
        Loader loader = new Loader();
        for (int i = 0; i < count; i++) {
            String name = "Plugin".concat(Integer.toString(1_000_001 + i).substring(1));
            byte[] bytes = template.replace("Plugin000000", name).getBytes(StandardCharsets.ISO_8859_1);
            PLUGINS.add((IntUnaryOperator) loader.define(bytes).getConstructor().newInstance());
        }
    }

    private static void heat() {
        for (IntUnaryOperator plugin : PLUGINS) {
            for (int i = 0; i < 600; i++) {
                plugin.applyAsInt(i);
            }
        }
    }

    private static void check() {
        for (int i = 0; i < BLOCKS.size(); i++) {
            long[] block = BLOCKS.get(i);
            require(block[0] == i + 1 && block[BLOCK_WORDS / 2] == i + 1);
        }
        for (int i = 0; i < PLUGINS.size(); i++) {
            require(PLUGINS.get(i).applyAsInt(3) == 22);
        }
    }

    /** Needs the parts of classes that are seldom read. */
    private static void reflect() {
        for (IntUnaryOperator plugin : PLUGINS) {
            require(plugin.toString().equals("Dozer.java") && plugin.getClass().getDeclaredMethods().length == 2);
        }
    }

    private static void churn(int mebibytes) {
        for (int i = 0; i < mebibytes * 1024; i++) {
            sink = new byte[1008];
        }
    }

    private static void work(int millis) {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            Thread.onSpinWait();
        }
    }

    private static void contend() throws InterruptedException {
        synchronized (MONITOR) {
            MONITOR.notifyAll();
            MONITOR.wait(20);
        }
    }

    private static void require(boolean condition) {
        if (!condition) {
            System.out.println("damaged");
            Runtime.getRuntime().halt(3);
        }
    }

    /** Performs steps that are separated by commas. */
    private static final class Job extends Thread {
        private final String[] steps;
        private final boolean repeats;

        Job(String steps, boolean repeats) {
            this.steps = steps.split(",");
            this.repeats = repeats;
        }

        @Override
        public void run() {
            try {
                do {
                    for (String step : steps) {
                        perform(step);
                    }
                } while (repeats);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** Copied under other names of the same length. */
    public static final class Plugin000000 implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return value % 2 == 0 ? value / 2 : value * 7 + 1;
        }

        @Override
        public String toString() {
            return new Throwable().getStackTrace()[0].getFileName();
        }
    }

    /** The same service as another program, which shares no profile with it. */
    public static final class Other {
        public static void main(String[] args) throws Exception {
            Dozer.main(args);
        }
    }
}
