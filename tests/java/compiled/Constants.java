// modes: comp deopt
import static support.Show.*;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import support.Warm;

/** An array that can be reached through constants alone still has elements that change. */
public class Constants {
    record Holder(long[] values) {}

    static final List<int[]> COUNTER = List.of(new int[] {1});
    static final List<String[]> ROWS = List.of(new String[] {"old"}, new String[] {"b"}, new String[] {"c"});
    static final Map<String, Object[]> CELLS = Map.of("key", new Object[] {new StringBuilder("abc")});
    static final Map.Entry<String, double[][]> ENTRY = Map.entry("key", new double[][] {{1}});
    static final Optional<char[]> OPTIONAL = Optional.of(new char[] {'a'});
    static final Holder RECORD = new Holder(new long[] {1});

    static String seen;

    static void count() {
        COUNTER.get(0)[0]++;
    }

    static int lengthOfCell() {
        Object cell = CELLS.get("key")[0];
        return cell == null ? -2 : cell instanceof StringBuilder text ? text.length() : -1;
    }

    static double sum() {
        seen = ROWS.get(0)[0];
        return ENTRY.getValue()[0][0] + OPTIONAL.get()[0] + RECORD.values()[0];
    }

    public static void main(String[] args) {
        Warm.up(i -> count());
        print("counted", COUNTER.get(0)[0]);

        Warm.up(i -> lengthOfCell());
        CELLS.get("key")[0] = 123456;
        print("another class", lengthOfCell());
        CELLS.get("key")[0] = null;
        print("null", lengthOfCell());

        Warm.up(i -> sum());
        ROWS.get(0)[0] = "new";
        ENTRY.getValue()[0][0] = 1000;
        OPTIONAL.get()[0] = 'b';
        RECORD.values()[0] = 50000;
        print("changed", sum(), seen);
    }
}
