// modes: stress
// tags: sanitize
import static support.Show.print;

/** System.arraycopy: overlap, element checks, partial copies and each of its refusals. */
public class ArrayCopy {
    public static void main(String[] args) {
        for (int[] move : new int[][] {{0, 1}, {1, 0}, {1, 1}}) {
            for (Object array : new Object[] {new byte[] {1, 2, 3, 4}, "abcd".toCharArray(),
                     new int[] {1, 2, 3, 4}, new long[] {1, 2, 3, 4},
                     new String[] {"a", "b", "c", "d"}}) {
                copy(array, move[0], array, move[1], 3);
            }
        }
        copy(new Object[] {"a", null, 3, "d"}, 0, new String[] {"w", "x", "y", "z"}, 0, 4);
        copy(new String[] {"a"}, 0, new Object[1], 0, 1);
        copy(new String[] {null}, 0, new Integer[] {1}, 0, 1);
        copy(new String[] {"a"}, 0, new Integer[1], 0, 1);
        copy(new int[][] {{1}}, 0, new Object[1], 0, 1);
        copy(new int[][] {{1}}, 0, new long[1][], 0, 1);

        int max = Integer.MAX_VALUE;
        int[][] ranges = {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {2, 0, 1}, {0, 3, 1}, {2, 3, 0},
            {3, 0, 0}, {1, 1, max}, {max, max, max}};
        for (int[] range : ranges) {
            copy(new short[2], range[0], new short[3], range[1], range[2]);
            copy(new String[2], range[0], new Object[3], range[1], range[2]);
        }

        Object[] kinds = {null, "not an array", new int[1], new float[1], new boolean[1], new Object[1]};
        for (Object from : kinds) {
            for (Object to : kinds) {
                copy(from, 0, to, 0, 0);
            }
        }
    }

    static void copy(Object from, int fromIndex, Object to, int toIndex, int length) {
        try {
            System.arraycopy(from, fromIndex, to, toIndex, length);
            print("copied", to);
        } catch (RuntimeException e) {
            print("refused", e, to);
        }
    }
}
