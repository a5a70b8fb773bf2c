// options: -ea:Classes$Asserting -da:java.util... -ea:java.util.concurrent...
// modes: every
import static support.Show.*;

import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.List;

/** What a Class says about itself, for every sort of class. */
public class Classes {
    private static final class Hidden {}

    protected abstract class Inner<T extends Number> implements Comparable<T>, Serializable {}

    interface Shape {}

    sealed interface Sealed permits Point, Color {}

    record Point(int x, List<String> names) implements Sealed {}

    enum Color implements Sealed {
        RED {},
        GREEN
    }

    @interface Marker {}

    static class Asserting {}

    static class Loud {
        static {
            print("Loud", "initialised");
        }
    }

    static final Object IN_INITIALIZER = new Object() {};
    final Object inConstructor;

    Classes() {
        inConstructor = new Shape() {};
    }

    public static void main(String[] args) {
        class Local {}
        for (Class<?> c : List.of(Classes.class, Hidden.class, Inner.class, Shape.class, Sealed.class,
                Point.class, Color.class, Color.RED.getClass(), Marker.class, Local.class,
                IN_INITIALIZER.getClass(), new Classes().inConstructor.getClass(), Object.class,
                int.class, void.class, int[].class, Hidden[][].class, Shape[].class)) {
            print(c.getName(), Modifier.toString(c.getModifiers()), c.getModifiers(), c.getSimpleName(),
                    c.getCanonicalName(), c.getSuperclass(), c.getInterfaces(), c.toGenericString());
            print("  sort", c.isInterface(), c.isArray(), c.isPrimitive(), c.isRecord(), c.isHidden(),
                    c.isAnonymousClass(), c.isLocalClass(), c.isMemberClass(), c.isEnum());
            print("  place", c.getDeclaringClass(), c.getEnclosingClass(), c.getEnclosingMethod(),
                    c.getEnclosingConstructor(), c.getNestHost(), c.getNestMembers().length,
                    c.getDeclaredClasses().length, c.getPermittedSubclasses(), c.getModule().getName());
            print("  more", c.getRecordComponents(), c.getSigners(), c.getGenericInterfaces(),
                    c.getProtectionDomain().getCodeSource() == null, Object.class.isAssignableFrom(c),
                    Cloneable.class.isAssignableFrom(c), c.isAssignableFrom(int.class), c.isInstance(null));
        }

        for (String name : List.of("java.lang.String", "java/lang/String", "int", "", "[", "[I", "[V", "[II",
                "[[Ljava.lang.String;", "[Ljava.lang.String", "[L;", "Ljava.lang.String;", "[Lno.Such;",
                "no.Such", ".a", "a..b", "a;b", "[".repeat(255) + "I", "[".repeat(256) + "I")) {
            show("forName", () -> Class.forName(name));
            show("forName in boot", () -> Class.forName(name, false, null));
        }
        thrownBy("null name", () -> Class.forName(null));
        thrownBy("null argument", () -> Object.class.isAssignableFrom(null));
        show("array", () -> Class.forName("[LClasses$Loud;"));
        show("lazy", () -> Class.forName("Classes$Loud", false, Classes.class.getClassLoader()));
        show("eager", () -> Class.forName("Classes$Loud"));

        Runnable lambda = () -> {};
        Class<?> hidden = lambda.getClass();
        print("lambda", stable(hidden.getName()), hidden.isHidden(), hidden.getNestHost(),
                hidden.getCanonicalName(), hidden.arrayType().isHidden(), stable(hidden.arrayType().getName()));
        thrownBy("lambda by name", () -> Class.forName(hidden.getName()));
        print("interned", Point.class.getName() == "Classes$Point");
        print("assertions", Classes.class.desiredAssertionStatus(), Asserting.class.desiredAssertionStatus(),
                java.util.Stack.class.desiredAssertionStatus(),
                java.util.concurrent.locks.Lock.class.desiredAssertionStatus());
    }
}
