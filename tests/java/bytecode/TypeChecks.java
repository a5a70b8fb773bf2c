// modes: every deopt
import static support.Show.print;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** instanceof and checkcast over classes, interfaces, arrays and a deep hierarchy. */
public class TypeChecks {
    interface Top {}
    interface Left extends Top {}
    interface Right extends Top {}
    static class C1 {}
    static class C2 extends C1 implements Left {}
    static class C3 extends C2 {}
    static class C4 extends C3 {}
    static class C5 extends C4 {}
    static class C6 extends C5 {}
    static class C7 extends C6 {}
    static class C8 extends C7 {}
    static class C9 extends C8 implements Right {}
    static class C10 extends C9 {}
    static class C11 extends C10 {}
    static class Cousin extends C9 {}

    public static void main(String[] args) {
        Object[] values = {null, new Object(), "text", new C1(), new C2(), new C8(), new C10(),
            new C11(), new Cousin(), new ArrayList<String>(), new int[0], new int[0][], new byte[0],
            new boolean[0], new Object[0], new Object[0][], new C11[0], new C2[0][], new Left[0],
            new String[0]};
        for (Object o : values) {
            print(o == null ? "null" : o.getClass().getName(), o instanceof Object,
                    o instanceof C1, o instanceof C8, o instanceof C10, o instanceof C11,
                    o instanceof Top, o instanceof Right, o instanceof List, o instanceof Cloneable,
                    o instanceof Serializable, o instanceof int[], o instanceof byte[],
                    o instanceof Object[], o instanceof Object[][], o instanceof C10[],
                    o instanceof Top[], o instanceof Top[][], o instanceof Cloneable[],
                    o instanceof Serializable[]);
            for (int target = 0; target < 6; target++) {
                try {
                    print("  cast", cast(target, o) == o);
                } catch (ClassCastException e) {
                    print("  cast", e.getMessage());
                }
            }
        }
    }

    static Object cast(int target, Object o) {
        return switch (target) {
            case 0 -> (String) o;
            case 1 -> (C10) o;
            case 2 -> (Right) o;
            case 3 -> (int[]) o;
            case 4 -> (Top[]) o;
            default -> (java.sql.Wrapper) o;
        };
    }
}
