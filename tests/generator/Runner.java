import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Runs the generated programs that are named, on the VM under test, and prints a line for each. */
public final class Runner {
    static final int STEPS = 2000;

    /** The programs take turns, so that each one's code has time to be compiled in the background. */
    private static final int TURNS = 10;

    public static void main(String[] names) throws ReflectiveOperationException {
        IntToLongFunction[] programs = new IntToLongFunction[names.length];
        long[] hashes = new long[names.length];
        for (int i = 0; i < names.length; i++) {
            programs[i] = (IntToLongFunction) Class.forName(names[i]).getConstructor().newInstance();
        }
        for (int turn = 0; turn < TURNS; turn++) {
            for (int i = 0; i < programs.length; i++) {
                for (int step = turn * STEPS / TURNS; step < (turn + 1) * STEPS / TURNS; step++) {
                    hashes[i] = Long.rotateLeft(hashes[i], 7) + programs[i].applyAsLong(step);
                }
            }
        }
        for (int i = 0; i < names.length; i++) {
            System.out.println(names[i] + " " + hashes[i]);
        }
    }

    /** The class of what was thrown, and at some times the lines that it came through. */
    static long observe(RuntimeException thrown, int time) {
        long hash = thrown.getClass().getName().hashCode();
        if (time % 61 == 0) {
            for (StackTraceElement frame : thrown.getStackTrace()) {
                hash = hash * 31 + frame.getLineNumber();
            }
        }
        return hash;
    }

    static long observe(Object value) {
        if (value instanceof Object[] elements) {
            long hash = 1;
            for (Object element : elements) {
                hash = hash * 31 + observe(element);
            }
            return hash;
        }
        boolean hasOwnHash = value instanceof Comparable || (value != null && value.getClass().isArray());
        return hasOwnHash ? Arrays.deepHashCode(new Object[] {value}) : value == null ? 0 : 1;
    }
}
