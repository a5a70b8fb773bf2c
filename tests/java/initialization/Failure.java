// modes: every verify
// tags: sanitize
import static support.Show.*;

/** An initialiser that throws runs once, and leaves its class unusable. */
public class Failure {
    static int fail(RuntimeException exception) {
        print("  initialiser runs");
        throw exception;
    }

    static class Broken {
        static int value = fail(new IllegalStateException("broken"));

        static void method() {}
    }

    static class Fatal {
        static {
            if (true) {
                throw new AssertionError("errors are not wrapped");
            }
        }
    }

    static class Parent {
        static int value = fail(new IllegalStateException());
    }

    static class Child extends Parent {
        static {
            print("  the child's initialiser must not run");
        }
    }

    static class Dependent {
        static int value = Deep.value;
    }

    static class Deep {
        static int value = fail(new IllegalStateException("deep"));
    }

    interface Face {
        int VALUE = fail(new IllegalStateException("interface"));

        default void m() {}
    }

    static class Implementer implements Face {}

    /** Uses itself through sites that link while it is being initialised, then fails. */
    static class Escapes {
        static int value = 1;

        static {
            escaped = new Escapes();
            print("  during", read(), escaped.instance());
            fail(new IllegalStateException("late"));
        }

        String instance() {
            return "an instance still works";
        }
    }

    static Escapes escaped;

    static int read() {
        return Escapes.value;
    }

    static void twice(String label, Action use) {
        attempt(label, use);
        attempt("  again", use);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 2; i++) {
            try {
                Broken.value++;
            } catch (LinkageError e) {
                e.printStackTrace(System.out);
            }
        }
        attempt("call", Broken::method);
        attempt("new", () -> new Broken());
        attempt("forName", () -> Class.forName("Failure$Broken"));
        attempt("reflection", () -> Broken.class.getDeclaredMethod("method").invoke(null));
        print("what needs no initialisation", new Broken[1].length, Broken.class.getSimpleName());

        twice("error", () -> new Fatal());
        twice("superclass", () -> new Child());
        attempt("  the superclass itself", () -> Parent.value++);
        twice("dependency", () -> Dependent.value++);
        twice("interface", () -> new Implementer());
        twice("escape", () -> new Escapes());
        show("a site that worked during initialisation", Failure::read);
        print("escaped", escaped.instance());
    }
}
