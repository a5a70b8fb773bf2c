// modes: every verify
// tags: sanitize
import static java.lang.invoke.MethodHandles.Lookup.ClassOption.NESTMATE;
import static java.lang.invoke.MethodHandles.Lookup.ClassOption.STRONG;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import support.Assembler;
import support.Await;

/** Hidden classes: nameless to others, optionally nestmates, and unloaded on their own. */
public class Hidden {
    private static String secret = "the host's secret";

    static final byte[] BYTES = Assembler.assembleOne("""
            public class Ghost
                static count:I
                public final fixed:I
                static <clinit>()V { say initialised, return }
                public static self()Object {
                    getstatic Ghost.count:I, iconst_1, iadd, dup, print I, putstatic Ghost.count:I
                    make Ghost, checkcast Ghost, areturn }
                public static peek()Object { getstatic Hidden.secret:String, areturn }
                public static trace()Object { make java/lang/Throwable, areturn }
                public static arrayByName()Object { ldc [LGhost;.class, areturn }
            """);

    static Object call(Class<?> type, String method) throws Throwable {
        return MethodHandles.lookup().unreflect(type.getMethod(method)).invoke();
    }

    static Reference<Class<?>> used(Lookup.ClassOption... options) throws Throwable {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(BYTES, true, options).lookupClass();
        type.getMethod("self").invoke(null);
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = MethodHandles.lookup();
        Class<?> first = lookup.defineHiddenClass(BYTES, false).lookupClass();
        print("names", first.isHidden(), stable(first.getName()), first.getCanonicalName(),
                stable(first.descriptorString()), stable(first.arrayType().getName()),
                first.getPackageName().isEmpty(), first.getClassLoader() == Hidden.class.getClassLoader());
        Class<?> second = lookup.defineHiddenClass(BYTES, true, NESTMATE).lookupClass();
        print("distinct", first != second, !first.getName().equals(second.getName()));
        print("its own name means itself", call(first, "self").getClass() == first,
                call(second, "self").getClass() == second, call(first, "self").getClass() == first);
        show("but not in a descriptor", () -> call(first, "arrayByName"));
        show("by its declared name", () -> Class.forName("Ghost"));
        show("by its full name", () -> Class.forName(first.getName()));

        thrownBy("outside the nest", () -> call(first, "peek"));
        print("inside the nest", call(second, "peek"), second.getNestHost(), first.getNestHost() == first,
                Hidden.class.getNestMembers());
        print("left out of stack traces", (Object) ((Throwable) call(first, "trace")).getStackTrace());
        thrownBy("final fields stay final", () -> {
            java.lang.reflect.Field fixed = first.getField("fixed");
            fixed.setAccessible(true);
            fixed.set(call(first, "self"), 1);
        });

        byte[] abroad = Assembler.assembleOne("public class p/Abroad");
        show("another package", () -> lookup.defineHiddenClass(abroad, true));
        Class<?> data = lookup.defineHiddenClassWithClassData(Assembler.assembleOne("""
                public class Carrier
                    public static get()Object {
                        condy _:Object java/lang/invoke/MethodHandles.classData(%sStringLjava/lang/Class;)Object
                        areturn }""".formatted("Ljava/lang/invoke/MethodHandles$Lookup;")), "cargo", true)
                .lookupClass();
        print("class data", call(data, "get"));

        Reference<Class<?>> strong = used(STRONG), weak = used(NESTMATE);
        print("unloaded unless strong", Await.collected(() -> weak.get() == null), strong.get() != null);
    }
}
