// modes: int
// tags: sanitize
import static support.Show.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** A class whose hierarchy has no initialiser is not spoilt by a first use with little stack left. */
public class AtTheStacksEnd {
    static class C0 {}
    static class C1 extends C0 {}
    static class C2 extends C1 {}
    static class C3 extends C2 {}
    static class C4 extends C3 {}
    static class C5 extends C4 {}
    static class C6 extends C5 {}
    static class C7 extends C6 {}
    static class C8 extends C7 {}
    static class C9 extends C8 {}
    static class C10 extends C9 {}
    static class C11 extends C10 {}

    interface I0 {
        default void method() {}
    }

    interface I1 extends I0 {}
    interface I2 extends I1 {}
    interface I3 extends I2 {}
    interface I4 extends I3 {}
    interface I5 extends I4 {}
    interface I6 extends I5 {}
    interface I7 extends I6 {}
    interface I8 extends I7 {}
    interface I9 extends I8 {}
    interface I10 extends I9 {}
    interface I11 extends I10 {}

    static class Subclass extends C11 {
        static int uses;
    }

    static class Implementer implements I11 {
        static int uses;
    }

    static Method descend;

    /** Each frame tries, from the deepest on, until one has room. */
    static void descend(boolean byInterface) throws ReflectiveOperationException {
        try {
            descend.invoke(null, byInterface);
        } catch (StackOverflowError | InvocationTargetException e) {
            if (byInterface) {
                Implementer.uses++;
            } else {
                Subclass.uses++;
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        descend = AtTheStacksEnd.class.getDeclaredMethod("descend", boolean.class);
        // These load and link the classes, and do not initialise them.
        print("fields", Subclass.class.getDeclaredFields().length, Implementer.class.getDeclaredFields().length);
        Subclass.class.getDeclaredMethods();
        Implementer.class.getDeclaredMethods();

        show("under classes", () -> {
            descend(false);
            return Subclass.uses > 0;
        });
        show("under interfaces", () -> {
            descend(true);
            return Implementer.uses > 0;
        });
    }
}
