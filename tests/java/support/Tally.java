package support;

import java.util.Random;

/** Folds the outcomes of many random cases into one number, often enough to make the code hot. */
public final class Tally {
    public interface Case {
        void run(Random random, Tally tally) throws Exception;
    }

    private long hash;
    private int thrown;

    /** Prints the number, and how many cases threw. Only the class of what they threw counts. */
    public static void repeat(String label, int count, Case one) {
        Random random = new Random(label.length());
        Tally tally = new Tally();
        for (int i = 0; i < count; i++) {
            try {
                one.run(random, tally);
            } catch (Exception e) {
                tally.add(e.getClass().getName().length());
                tally.thrown++;
            }
        }
        Show.print(label, Long.toHexString(tally.hash), tally.thrown);
    }

    public void add(long value) {
        hash = Long.rotateLeft(hash ^ value, 23) * 0x9e3779b97f4a7c15L + 1;
    }

    public void add(boolean value) {
        add(value ? 1 : 0);
    }

    public void add(byte[] values) {
        for (byte value : values) {
            add(value);
        }
    }

    public void add(char[] values) {
        for (char value : values) {
            add(value);
        }
    }
}
