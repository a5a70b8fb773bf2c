// modes: every verify
import static support.Show.*;

import java.net.URL;
import java.net.URLClassLoader;
import support.World;

/** A class is its name and its loader. Child-first loaders make second copies on purpose. */
public class SameName {
    public static class Counter implements java.util.function.IntSupplier {
        static int count;

        @Override
        public int getAsInt() {
            return ++count;
        }
    }

    static class ChildFirst extends URLClassLoader {
        ChildFirst(URL location) {
            super("child-first", new URL[] {location}, SameName.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            print("  asked for", name, "holding its lock", Thread.holdsLock(this));
            return name.equals("SameName$Counter") ? findClass(name) : super.loadClass(name, resolve);
        }
    }

    static Object counter(ClassLoader loader) throws Exception {
        return Class.forName("SameName$Counter", true, loader).getConstructor().newInstance();
    }

    static int next(Object counter) {
        return ((java.util.function.IntSupplier) counter).getAsInt();
    }

    public static void main(String[] args) throws Exception {
        URL location = SameName.class.getProtectionDomain().getCodeSource().getLocation();
        Object own = new Counter();
        Object delegated = counter(new URLClassLoader(new URL[] {location}));
        ClassLoader childFirst = new ChildFirst(location);
        Object copy = counter(childFirst);
        print("same class", delegated.getClass() == own.getClass(), copy.getClass() == own.getClass(),
                counter(childFirst).getClass() == copy.getClass(), copy instanceof Counter);
        print("statics", next(own), next(delegated), next(copy), next(own), next(copy));
        show("cast", () -> (Counter) copy);
        attempt("array store", () -> ((Object[]) new Counter[1])[0] = copy);
        print("arrays", copy.getClass().arrayType() == Counter[].class,
                copy.getClass().arrayType().getClassLoader() == childFirst);

        String user = """
                public class User extends Base
                    public own:I
                    public static describe()String {
                        make User, dup, bipush 9, putfield User.own:I
                        invokevirtual User.who()String, areturn }
                """;
        new World(user + "public class Base\npublic who()String")
                .showCall("the same bytes", "User.describe");
        new World(user + """
                public class Root
                    public pad:J
                    public first()String
                    public who()String
                public class Base extends Root""").showCall("over another superclass", "User.describe");

        World thrower = new World("public class Oops extends java/lang/RuntimeException\n"
                + "public static raise()V { make Oops, athrow }\npublic class Relay\n"
                + "public static raise()V { invokestatic Oops.raise()V, return }");
        new World("catcher", thrower, "public class Oops extends java/lang/RuntimeException")
                .run("a handler for the other copy does not catch", """
                        catch a b handler Oops, a:, invokestatic Relay.raise()V, b:, aconst_null
                        handler:, areturn""");
    }
}
