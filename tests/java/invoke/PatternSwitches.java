// releases: 21 25
// modes: comp
import static support.Show.*;

import java.time.DayOfWeek;
import java.util.List;

/** Switches over patterns, which link through SwitchBootstraps and nested dynamic constants. */
public class PatternSwitches {
    sealed interface Shape permits Point, Line, Corner {}

    record Point(int x, int y) implements Shape {}

    record Line(Point from, Point to) implements Shape {}

    enum Corner implements Shape { TOP, BOTTOM }

    record Faulty(int value) {
        @Override
        public int value() {
            throw new IllegalStateException("no value");
        }
    }

    static String shape(Shape shape) {
        return switch (shape) {
            case Corner.TOP -> "top";
            case Corner.BOTTOM -> "bottom";
            case Point(int x, int y) when x == y -> "diagonal " + x;
            case Point point -> point.toString();
            case Line(Point(var x, var y), Point to) -> "from " + (x + y) + " to " + shape(to);
        };
    }

    static String anything(Object value) {
        return switch (value) {
            case null -> "nothing";
            case Integer number when number > 9 -> "large";
            case Number number -> "number " + number;
            case int[] numbers -> numbers.length + " ints";
            case Faulty(int inside) -> "holds " + inside;
            case CharSequence text -> "text " + text;
            default -> "other";
        };
    }

    static String day(DayOfWeek day) {
        return switch (day) {
            case SUNDAY -> "rest";
            case DayOfWeek early when early.ordinal() < 2 -> "early";
            case DayOfWeek other -> "late";
        };
    }

    public static void main(String[] args) {
        Point point = new Point(1, 2);
        for (Shape shape : List.of(Corner.TOP, Corner.BOTTOM, point, new Line(point, new Point(3, 3)))) {
            print("shape", shape(shape));
        }
        show("no shape", () -> shape(null));
        for (Object value : new Object[] {null, 3, 30, 2.5, new int[4], "x", List.of(), new Faulty(1)}) {
            show("anything", () -> anything(value));
        }
        for (DayOfWeek day : DayOfWeek.values()) {
            print(day.name(), day(day));
        }
    }
}
