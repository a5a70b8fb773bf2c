import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Small loads of different kinds, each a few milliseconds long. With no arguments, lists them.
 * {@code NAME MILLISECONDS} repeats one for that long, and prints its result and its mean time in the last third.
 */
public class Kernels {
    static final Map<String, Callable<Long>> ALL = new TreeMap<>(Map.ofEntries(
            Map.entry("recursion", () -> (long) fibonacci(29)),
            Map.entry("dispatch", Kernels::dispatch),
            Map.entry("trees", Kernels::trees),
            Map.entry("hash maps", Kernels::hashMaps),
            Map.entry("ordered collections", Kernels::orderedCollections),
            Map.entry("sorting", Kernels::sorting),
            Map.entry("strings", Kernels::strings),
            Map.entry("regex", Kernels::regex),
            Map.entry("streams", Kernels::streams),
            Map.entry("n-body", Kernels::bodies),
            Map.entry("matrices", Kernels::matrices),
            Map.entry("sieve", Kernels::sieve),
            Map.entry("locks", Kernels::locks),
            Map.entry("exceptions", Kernels::exceptions),
            Map.entry("crypto", Kernels::crypto)));

    static final List<String> WORDS = words();

    static List<String> words() {
        Random random = new Random(1);
        return Stream.generate(() -> Integer.toString(random.nextInt(1 << 4 + random.nextInt(22)), 36)).limit(20_000).toList();
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    interface Expression {
        long at(long x);
    }

    static Expression expression(Random random, int depth) {
        if (depth == 0) {
            long constant = random.nextInt(100);
            return random.nextBoolean() ? x -> x : x -> constant;
        }
        Expression left = expression(random, depth - 1), right = expression(random, depth - 1);
        return switch (random.nextInt(3)) {
            case 0 -> x -> left.at(x) + right.at(x);
            case 1 -> x -> left.at(x) * right.at(x);
            default -> x -> left.at(x) ^ right.at(x + 1);
        };
    }

    static long dispatch() {
        Expression expression = expression(new Random(1), 8);
        long sum = 0;
        for (int x = 0; x < 1000; x++) {
            sum += expression.at(x);
        }
        return sum;
    }

    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    static long trees() {
        Tree lasting = Tree.of(15);
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            sum += Tree.of(10).size();
        }
        return sum + lasting.size();
    }

    record Point(int x, int y) {}

    static long hashMaps() {
        Map<String, Integer> counts = new HashMap<>();
        Map<Point, List<String>> places = new HashMap<>();
        for (String word : WORDS) {
            int count = counts.merge(word, 1, Integer::sum);
            places.computeIfAbsent(new Point(count, word.charAt(0)), point -> new ArrayList<>()).add(word);
        }
        long sum = places.size();
        for (Map.Entry<String, Integer> entry : counts.entrySet()) {
            sum += entry.getKey().length() * entry.getValue();
        }
        return sum;
    }

    static long orderedCollections() {
        TreeMap<Integer, String> map = new TreeMap<>();
        PriorityQueue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
        ArrayDeque<Integer> window = new ArrayDeque<>();
        long sum = 0;
        for (String word : WORDS) {
            int key = word.hashCode();
            map.put(key, word);
            queue.add(key);
            window.add(key);
            if (window.size() > 2000) {
                map.remove(window.poll());
                sum += queue.poll() + map.firstKey();
            }
        }
        return sum;
    }

    static long sorting() {
        int[] numbers = new Random(1).ints(30_000).toArray();
        Arrays.sort(numbers);
        List<String> words = new ArrayList<>(WORDS.subList(0, 10_000));
        words.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        return numbers[1000] + words.get(5000).hashCode();
    }

    static long strings() {
        StringBuilder text = new StringBuilder();
        for (String word : WORDS) {
            text.append(word.toUpperCase() + "=" + text.length()).append(',');
        }
        long sum = 0;
        for (String pair : text.toString().replace("A", "aa").split(",")) {
            int at = pair.indexOf('=');
            sum += pair.substring(0, at).hashCode() + Integer.parseInt(pair.substring(at + 1));
        }
        return sum;
    }

    static final String TEXT = String.join(" ", WORDS);
    static final Pattern PATTERN = Pattern.compile("\\b(\\d+)([a-m]+|[x-z]\\w?)\\b");

    static long regex() {
        return PATTERN.matcher(TEXT).results().mapToLong(match -> match.group(2).length()).sum();
    }

    static long streams() {
        Map<Integer, Long> byLength = WORDS.stream().filter(word -> word.charAt(0) != '1').map(String::strip).distinct()
                .collect(Collectors.groupingBy(String::length, Collectors.counting()));
        return byLength.hashCode() + IntStream.range(0, 300).boxed()
                .flatMap(i -> IntStream.range(0, i).mapToObj(j -> new Point(i, j)))
                .filter(point -> (point.x() + point.y()) % 3 == 0).mapToLong(Point::y).sum();
    }

    record Vector(double x, double y, double z) {
        Vector plus(Vector other, double factor) {
            return new Vector(x + other.x * factor, y + other.y * factor, z + other.z * factor);
        }

        double length() {
            return Math.sqrt(x * x + y * y + z * z);
        }
    }

    static long bodies() {
        Vector[] places = new Vector[40], speeds = new Vector[places.length];
        Arrays.setAll(places, i -> new Vector(i, i * i % 7, i % 3));
        Arrays.fill(speeds, new Vector(0, 0, 0));
        for (int step = 0; step < 300; step++) {
            for (int i = 0; i < places.length; i++) {
                double pull = 0;
                for (Vector other : places) {
                    double distance = other.plus(places[i], -1).length() + 0.1;
                    pull += 1 / (distance * distance);
                }
                speeds[i] = speeds[i].plus(places[i], -0.001 * pull);
                places[i] = places[i].plus(speeds[i], 0.01);
            }
        }
        return Double.doubleToLongBits(places[1].length());
    }

    static long matrices() {
        int size = 150;
        double[][] a = new double[size][size], product = new double[size][size];
        for (int i = 0; i < size * size; i++) {
            a[i / size][i % size] = 1.0 / (1 + i % 17);
        }
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                double sum = 0;
                for (int k = 0; k < size; k++) {
                    sum += a[i][k] * a[k][j];
                }
                product[i][j] = sum;
            }
        }
        return Double.doubleToLongBits(product[7][11]);
    }

    static long sieve() {
        boolean[] isComposite = new boolean[800_000];
        long mixed = 0;
        for (int n = 2; n < isComposite.length; n++) {
            if (!isComposite[n]) {
                mixed = Long.rotateLeft(mixed, 5) ^ n % 1009;
                for (int multiple = 2 * n; multiple < isComposite.length; multiple += n) {
                    isComposite[multiple] = true;
                }
            }
        }
        return mixed;
    }

    static final StringBuffer BUFFER = new StringBuffer();
    static final ReentrantLock LOCK = new ReentrantLock();

    static long locks() {
        Map<Integer, AtomicLong> counters = new ConcurrentHashMap<>();
        BUFFER.setLength(0);
        for (int i = 0; i < 80_000; i++) {
            BUFFER.append((char) ('a' + i % 26));
            LOCK.lock();
            try {
                counters.computeIfAbsent(i & 1023, key -> new AtomicLong()).addAndGet(BUFFER.length());
            } finally {
                LOCK.unlock();
            }
        }
        return counters.get(5).get();
    }

    static long exceptions() {
        long sum = 0;
        for (String word : WORDS.subList(0, 3000)) {
            try {
                sum += Integer.parseInt(word, 24);
            } catch (NumberFormatException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    static long crypto() throws GeneralSecurityException {
        byte[] data = TEXT.getBytes(), key = new byte[32];
        for (int round = 0; round < 10; round++) {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, key, 0, 12));
            key = MessageDigest.getInstance("SHA-256").digest(cipher.doFinal(data));
        }
        return new BigInteger(1, key).modPow(new BigInteger(1, data, 0, 128), new BigInteger(1, data, 9, 128).setBit(0))
                .longValue();
    }

    public static void main(String[] args) throws Exception {
        run(ALL, args);
    }

    static void run(Map<String, Callable<Long>> all, String[] args) throws Exception {
        if (args.length == 0) {
            all.keySet().forEach(System.out::println);
            return;
        }
        Callable<Long> kernel = all.get(args[0]);
        long result = kernel.call(), duration = Long.parseLong(args[1]) * 1_000_000, start = System.nanoTime();
        List<Long> times = new ArrayList<>();
        for (long elapsed = 0; elapsed < duration;) {
            if (kernel.call() != result) {
                throw new IllegalStateException("the result of " + args[0] + " changed");
            }
            long before = elapsed;
            elapsed = System.nanoTime() - start;
            if (elapsed > duration * 2 / 3) {
                times.add(elapsed - before);
            }
        }
        System.out.println(result + " " + (long) times.stream().mapToLong(Long::longValue).average().orElseThrow());
    }
}
