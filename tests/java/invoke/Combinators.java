// modes: every
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/** Handles made from other handles, which run as generated lambda forms. */
public class Combinators {
    static int subtract(int a, int b) {
        return a - b;
    }

    static int divide(int a, int b) {
        return a / b;
    }

    static boolean positive(int a) {
        return a > 0;
    }

    static int cleanUp(Throwable thrown, int result) {
        print("  cleaning up", thrown, result);
        return result + 1;
    }

    static String all(byte b, long l, float f, double d, Object o, char c) {
        return Arrays.asList(b, l, f, d, o, c).toString();
    }

    static MethodHandle find(String name) throws IllegalAccessException {
        return lookup().unreflect(Arrays.stream(Combinators.class.getDeclaredMethods())
                .filter(method -> method.getName().equals(name)).findAny().orElseThrow());
    }

    static void call(String label, MethodHandle handle, Object... arguments) {
        show(label + " " + handle, () -> handle.invokeWithArguments(arguments));
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle subtract = find("subtract"), divide = find("divide");
        MethodHandle negate = insertArguments(subtract, 0, 0);
        MethodHandle seven = constant(int.class, 7);

        call("bound", insertArguments(find("all"), 0, (byte) -1, 1L << 40, 1.5f, 2.5, "o"), 'c');
        call("permuted", permuteArguments(subtract, subtract.type(), 1, 0), 1, 10);
        call("dropped", dropArguments(negate, 0, long.class, String.class), 1L, "x", 3);
        call("filtered", filterReturnValue(filterArguments(subtract, 1, negate), negate), 1, 2);
        call("folded", foldArguments(subtract, negate), 5);
        call("collected", collectArguments(subtract, 1, divide), 100, 20, 5);
        call("spread", subtract.asSpreader(int[].class, 2), new int[] {9, 4});
        call("spread wrongly", subtract.asSpreader(int[].class, 2), new int[3]);
        call("cast", explicitCastArguments(subtract, methodType(byte.class, double.class, boolean.class)), 300.9, true);
        call("array", arrayElementGetter(long[].class), new long[] {4, 5}, 1);
        call("zero", zero(double.class));
        call("thrower", throwException(int.class, Exception.class), new Exception("thrown"));
        call("invoker", exactInvoker(subtract.type()), subtract, 3, 1);
        call("loop", countedLoop(seven, seven, subtract));
        call("many arguments", lookup().unreflect(List.class.getMethod("of", Object[].class)),
                IntStream.range(0, 120).boxed().toArray());

        MethodHandle ignoring = dropArguments(seven, 0, int.class);
        for (int n = 0; n < 2; n++) {
            call("guard", guardWithTest(find("positive"), negate, ignoring), n);
            call("switch", tableSwitch(ignoring, negate), n);
            call("catch", catchException(divide, ArithmeticException.class,
                    dropArguments(seven, 0, ArithmeticException.class)), 8, n);
            call("finally", tryFinally(divide, find("cleanUp")), 8, n);
        }

        for (java.lang.invoke.CallSite site : List.of(new MutableCallSite(subtract), new VolatileCallSite(subtract))) {
            MethodHandle invoker = site.dynamicInvoker();
            call("call site", invoker, 8, 2);
            site.setTarget(divide);
            call("retargeted", invoker, 8, 2);
        }
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(subtract, divide);
        call("switch point", guarded, 8, 2);
        SwitchPoint.invalidateAll(new SwitchPoint[] {point});
        call("invalidated", guarded, 8, 2);
        print("as an interface",
                MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, divide).applyAsInt(9, 3));

        long before = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        for (int i = 0; i < 1000; i++) {
            insertArguments(subtract, 0, i).invokeWithArguments(1);
        }
        print("handles that are called once share their classes",
                ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() - before < 500);
    }
}
