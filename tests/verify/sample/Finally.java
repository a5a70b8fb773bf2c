import java.io.IOException;
import java.io.Reader;
import java.util.Hashtable;
import java.util.Vector;

/** Compiled for Java 1.1, so that each finally becomes a subroutine. It is mutated, never run. */
public class Finally {
    private long total;

    public Finally(Reader reader) throws IOException {
        try {
            total = reader.read();
        } finally {
            reader.close();
        }
    }

    long nested(int n, double scale) {
        try {
            try {
                return (long) (scale / n);
            } finally {
                try {
                    total += n;
                } finally {
                    n = 0;
                }
            }
        } catch (ArithmeticException e) {
            return -1;
        } finally {
            total--;
        }
    }

    Object leaves(Object[] items) {
        Object last = null;
        for (int i = 0; i < items.length; i++) {
            try {
                switch (i) {
                    case 0: continue;
                    case 1: return new StringBuffer(String.valueOf(last));
                    default: last = i > 5 ? (Object) new Vector() : new Hashtable();
                }
            } finally {
                if (items[i] == null) {
                    break;
                }
            }
        }
        return last;
    }

    static Number catches(String text, int[][] table) {
        Number result;
        try {
            result = new Integer(text);
            synchronized (table) {
                if (table[0][0] > 0) {
                    return new Long(table.length);
                }
            }
        } finally {
            try {
                text = text.trim();
            } catch (RuntimeException e) {
                text = e.getMessage();
            }
        }
        return text == null ? result : null;
    }
}
