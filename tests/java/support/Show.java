package support;

import java.util.Arrays;

/** Prints the outcome of one case on one line, so that a difference from java names the case. */
public final class Show {
    public interface Value {
        Object get() throws Throwable;
    }

    public interface Action {
        void run() throws Throwable;
    }

    private Show() {}

    /** Prints the values. Arrays are spelled out. */
    public static void print(String label, Object... values) {
        StringBuilder line = new StringBuilder(label).append(':');
        for (Object value : values) {
            line.append(' ').append(text(value));
        }
        System.out.println(line);
    }

    /** Prints the value, or else what was thrown, with its message and causes. */
    public static void show(String label, Value value) {
        Object outcome;
        try {
            outcome = value.get();
        } catch (Throwable thrown) {
            outcome = "threw ".concat(describe(thrown));
        }
        print(label, new Object[] {outcome});
    }

    /** As {@link #show}, for code that has no value. */
    public static void attempt(String label, Action action) {
        show(label, () -> {
            action.run();
            return "ok";
        });
    }

    /** As {@link #attempt}, but prints only the class of what was thrown. */
    public static void thrownBy(String label, Action action) {
        try {
            action.run();
            print(label, "ok");
        } catch (Throwable thrown) {
            print(label, "threw", thrown.getClass().getName());
        }
    }

    /** A throwable and its causes, without the identity hashes that differ from run to run. */
    public static String describe(Throwable thrown) {
        StringBuilder chain = new StringBuilder(thrown.toString());
        for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
            chain.append(" <- ").append(cause);
        }
        return stable(chain.toString());
    }

    /** Masks identity hashes and the addresses in the names of hidden classes. */
    public static String stable(String text) {
        if (text.indexOf('@') < 0 && !text.contains("0x")) {
            return text;
        }
        return text.replaceAll("@(0x)?\\p{XDigit}+\\b", "@HASH")
                .replaceAll("(Lambda\\$\\d+)?[/.+]0x\\p{XDigit}+", "/ADDRESS");
    }

    private static String text(Object value) {
        if (value == null || !value.getClass().isArray()) {
            return String.valueOf(value);
        }
        String wrapped = Arrays.deepToString(new Object[] {value});
        return wrapped.substring(1, wrapped.length() - 1);
    }
}
