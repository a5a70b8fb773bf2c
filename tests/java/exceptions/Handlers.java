// modes: stress verify deopt
// tags: sanitize
import static support.Show.print;

import java.io.IOException;

/** Which handler catches, and how finally and try-with-resources run on each way out. */
public class Handlers {
    static class Resource implements AutoCloseable {
        final String name;

        Resource(String name) {
            this.name = name;
        }

        @Override
        public void close() throws IOException {
            print("closing", name);
            throw new IOException(name);
        }
    }

    static String classify(Throwable thrown) {
        try {
            try {
                throwFrom(5, thrown);
                return "nothing";
            } catch (NumberFormatException | ArithmeticException e) {
                return "either";
            } catch (IllegalArgumentException e) {
                throw new IOException("from a handler");
            } catch (IOException e) {
                return "inner";
            }
        } catch (IOException e) {
            return e.getMessage();
        } catch (Error e) {
            return "error";
        } catch (Throwable e) {
            return e == thrown ? "the same object" : e.getClass().getName();
        }
    }

    static long throwFrom(int depth, Throwable thrown) throws Throwable {
        if (depth == 0) {
            throw thrown;
        }
        return depth + 1L * throwFrom(depth - 1, thrown);
    }

    static int leave(int way) {
        int value = 1;
        for (int trip = 0; trip < 2; trip++) {
            try {
                try {
                    switch (way) {
                        case 0: return value;
                        case 1: continue;
                        case 2: throw new IllegalStateException();
                        default: break;
                    }
                } finally {
                    value *= 10;
                    print("  inner finally", value);
                }
            } finally {
                if (way == 2) {
                    return -value;
                } else if (way == 3) {
                    break;
                }
            }
        }
        return value;
    }

    public static void main(String[] args) {
        for (Throwable thrown : new Throwable[] {new NumberFormatException(),
                 new IllegalArgumentException(), new java.io.EOFException(), new LinkageError(),
                 new Throwable(), null}) {
            print("caught by", classify(thrown));
        }
        for (int way = 0; way < 5; way++) {
            print("left", way, leave(way));
        }
        try (Resource first = new Resource("first"); Resource second = new Resource("second")) {
            throw new IllegalStateException("body");
        } catch (Exception e) {
            print("suppressed", e, e.getSuppressed());
        }

        int zero = args.length;
        for (int form = 0; form < 5; form++) {
            try {
                print("no exception", form == 0 ? 1 / zero : form == 1 ? 1 % zero
                        : form == 2 ? 1L / zero : form == 3 ? 1L % zero : form / 0);
            } catch (ArithmeticException e) {
                print("division", form, e, e.getStackTrace()[0]);
            }
        }
    }
}
