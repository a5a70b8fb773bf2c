// modes: stress
import static support.Show.print;

/** Initialisers run once, superclass first and in source order, and a cycle sees default values. */
public class Order {
    static int note(String what, int value) {
        print(what, value);
        return value;
    }

    interface Top {
        int TOP = note("Top", 0);

        default void top() {}
    }

    interface Left extends Top {
        int LEFT = note("Left", 0);

        default void left() {}
    }

    interface Right extends Top {
        int RIGHT = note("Right", 0);

        default void right() {}
    }

    static class Base implements Right {
        static int base = note("Base", 0);
    }

    static class Derived extends Base implements Left, Right {
        static int first = note("a later field is still zero", Derived.second);

        static {
            note("a constant is already set", Derived.CONSTANT);
            Derived.second = 5;
        }

        static int second = note("then overwritten", Derived.second + 1);
        static final int CONSTANT = 9;
    }

    static class Egg {
        static int value = note("Egg", Hen.value + 1);
    }

    static class Hen {
        static int value = note("Hen sees Egg unfinished", Egg.value + 10);
    }

    static class Shape {
        static final Shape UNIT = new Circle();
        static int shape = note("Shape", 1);
    }

    static class Circle extends Shape {
        static int radius = note("Circle", 3);
        final int seen = note("an instance before its class's initialiser", radius);
    }

    static class Counter {
        static int calls = 0;
        static final int DURING = next() + next();

        static int next() {
            return ++calls;
        }
    }

    public static void main(String[] args) {
        new Derived();
        new Derived();
        print("cycle", Egg.value, Hen.value);
        print("superclass that uses its subclass", Circle.radius, ((Circle) Shape.UNIT).seen);
        print("calls into a class while it initialises", Counter.DURING, Counter.next());
    }
}
