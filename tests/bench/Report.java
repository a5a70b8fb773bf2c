import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToDoubleFunction;

/** The figures, printed as a Markdown table. Each ratio is Atoll's figure over the peer's. */
final class Report {
    enum Unit {
        NANOSECONDS(1e6, "%,.2f ms"),
        BYTES(1 << 20, "%,.2f MiB"),
        PER_SECOND(1, "%,.0f/s"),
        PERCENT(0.01, "%.2f%%"),
        COUNT(1, "%,.0f");

        private final double divisor;
        private final String format;

        Unit(double divisor, String format) {
            this.divisor = divisor;
            this.format = format;
        }

        String show(double value) {
            return Double.isNaN(value) ? "none" : String.format(Locale.ROOT, format, value / divisor);
        }
    }

    record Pair(String measure, double atoll, double peer) {}

    private final List<String[]> rows = new ArrayList<>();
    private final List<String> notes = new CopyOnWriteArrayList<>();

    Report() {
        rows.add(new String[] {"Measure", "Atoll", "Peer", "The peer is", "Ratio", "Goal"});
    }

    /** A figure that could not be measured is NaN. */
    void add(String measure, Unit unit, double atoll, double peer, String peerName, String goal) {
        double ratio = atoll / peer;
        String shown = ratio > 0 && ratio < 0.5 ? String.format(Locale.ROOT, "1/%.1f", 1 / ratio)
                                                : String.format(Locale.ROOT, "%.3f", ratio);
        rows.add(new String[] {measure, unit.show(atoll), unit.show(peer), peerName,
                Double.isNaN(ratio) ? "" : shown, goal});
    }

    /** A row for each, and one for their geometric mean. */
    void addTimes(List<Pair> times, String peerName, String goalOfEach, String goalOfMean) {
        addEach(times, Unit.NANOSECONDS, peerName, goalOfEach);
        addMean(times, Unit.NANOSECONDS, peerName, goalOfMean);
    }

    void addEach(List<Pair> pairs, Unit unit, String peerName, String goal) {
        pairs.forEach(pair -> add(pair.measure(), unit, pair.atoll(), pair.peer(), peerName, goal));
    }

    void addMean(List<Pair> pairs, Unit unit, String peerName, String goal) {
        add("Geometric mean of these " + pairs.size(), unit, geometricMean(pairs, Pair::atoll),
                geometricMean(pairs, Pair::peer), peerName, goal);
    }

    /** A line to go below the table. Any thread may add one. */
    void note(String text) {
        notes.add(text);
    }

    private static double geometricMean(List<Pair> pairs, ToDoubleFunction<Pair> side) {
        return Math.exp(pairs.stream().mapToDouble(side).map(Math::log).average().orElseThrow());
    }

    void print() {
        int[] widths = new int[rows.get(0).length];
        Arrays.setAll(widths, column -> rows.stream().mapToInt(row -> row[column].length()).max().orElseThrow());
        String[] rule = Arrays.stream(widths).mapToObj("-"::repeat).toArray(String[]::new);
        List<String[]> lines = new ArrayList<>(rows);
        lines.add(1, rule);
        for (String[] line : lines) {
            for (int column = 0; column < line.length; column++) {
                System.out.printf("| %-" + widths[column] + "s ", line[column]);
            }
            System.out.println("|");
        }
        if (!notes.isEmpty()) {
            System.out.println();
            notes.stream().sorted().forEach(note -> System.out.println("- " + note));
        }
    }
}
