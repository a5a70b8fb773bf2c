// modes: stress verify
import static support.Show.print;

import java.util.Arrays;

/** newarray, anewarray and multianewarray, and arrays as objects. */
public class ArrayCreation {
    public static void main(String[] args) {
        print("full", (Object) new int[2][3][1]);
        print("partial", (Object) new String[2][1][][]);
        print("empty inside", (Object) new long[2][0][5]);
        int[][] rows = new int[2][2];
        print("rows are distinct", rows[0] != rows[1], rows[0].getClass(), rows.getClass());

        for (int[] size : new int[][] {{-1, 1}, {1, -2}, {0, -3}, {-4, -5}, {Integer.MIN_VALUE, 0}}) {
            for (int form = 0; form < 3; form++) {
                try {
                    print("made", form == 0 ? new byte[size[0]].length
                            : form == 1 ? new Object[size[0]].length
                            : new double[size[0]][size[1]].length);
                } catch (NegativeArraySizeException e) {
                    print("refused", size, e);
                }
            }
        }

        int[][] copy = rows.clone();
        print("clone is shallow", copy != rows, copy[1] == rows[1], copy.getClass());
        print("clone", new byte[] {1, 2, 3}.clone(), new double[] {0.5}.clone(), new char[0].clone());
        print("as an object", rows.equals(rows), rows.equals(copy),
                rows.hashCode() == System.identityHashCode(rows), rows.getClass().getSuperclass(),
                rows.getClass().getInterfaces());
        print("copyOf", Arrays.copyOf(new String[] {"a"}, 2, Object[].class).getClass());
    }
}
