import java.util.Arrays;
import java.util.List;

/** Repeats measurements, and reduces them to medians. */
final class Samples {
    interface Trial {
        long measure() throws Exception;
    }

    private Samples() {}

    static double median(long... values) {
        long[] sorted = values.clone();
        Arrays.sort(sorted);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2.0;
    }

    static double median(int count, Trial trial) throws Exception {
        return medians(count, List.of(trial))[0];
    }

    /** The trials take turns, and turns at going first, so that a machine's drift hits all alike. */
    static double[] medians(int rounds, List<Trial> trials) throws Exception {
        long[][] values = new long[trials.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int turn = 0; turn < trials.size(); turn++) {
                int trial = (round + turn) % trials.size();
                values[trial][round] = trials.get(trial).measure();
            }
        }
        return Arrays.stream(values).mapToDouble(Samples::median).toArray();
    }
}
