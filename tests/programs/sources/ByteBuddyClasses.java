import static net.bytebuddy.matcher.ElementMatchers.named;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.AllArguments;
import net.bytebuddy.implementation.bind.annotation.Origin;
import net.bytebuddy.implementation.bind.annotation.RuntimeType;
import net.bytebuddy.implementation.bind.annotation.SuperCall;

/** Byte Buddy generates subclasses, and loads them in a new loader and in the program's own. */
public class ByteBuddyClasses {
    public static class Account {
        public long deposit(long amount, String note) {
            return amount + note.length();
        }
    }

    public static class Tracer {
        @RuntimeType
        public static Object trace(@Origin Method method, @AllArguments Object[] arguments,
                @SuperCall Callable<?> original) throws Exception {
            System.out.println(method.getName() + Arrays.toString(arguments));
            return original.call();
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader own = ByteBuddyClasses.class.getClassLoader();
        for (ClassLoadingStrategy<ClassLoader> strategy : List.of(ClassLoadingStrategy.Default.WRAPPER,
                 ClassLoadingStrategy.Default.CHILD_FIRST, ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()))) {
            Account account = new ByteBuddy().subclass(Account.class).name("TracedAccount")
                    .method(named("deposit")).intercept(MethodDelegation.to(Tracer.class))
                    .method(named("toString")).intercept(FixedValue.value("generated"))
                    .make().load(own, strategy).getLoaded().getConstructor().newInstance();
            System.out.println(account + " " + account.deposit(1L << 40, "note") + " "
                    + (account.getClass().getClassLoader() == own));
        }
    }
}
