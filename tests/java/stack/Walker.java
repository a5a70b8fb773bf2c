// modes: every
// tags: slice
import static java.lang.StackWalker.Option.*;
import static support.Show.*;

import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** StackWalker, with each option and over several batches. */
public class Walker {
    static final StackWalker CLASSES = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() {
            return CLASSES.getCallerClass();
        }
    }

    static List<String> frames(StackWalker walker) {
        // What code a lambda form has depends on which others were made before it.
        return walker.walk(s -> s.map(f -> stable(f + " " + f.isNativeMethod() + " "
                + (f.getClassName().contains("LambdaForm") ? "" : f.getByteCodeIndex()))).toList());
    }

    static long count(int depth, long unused) {
        return depth > 0 ? count(depth - 1, 0) : CLASSES.walk(Stream::count);
    }

    public static void main(String[] args) throws Exception {
        for (StackWalker walker : List.of(StackWalker.getInstance(), StackWalker.getInstance(SHOW_REFLECT_FRAMES),
                StackWalker.getInstance(Set.of(SHOW_HIDDEN_FRAMES), 2))) {
            Callable<Object> lambda =
                    () -> Walker.class.getDeclaredMethod("frames", StackWalker.class).invoke(null, walker);
            print("frames", lambda.call());
        }
        print("batches", count(0, 0), count(7, 0), count(3000, 0));
        StackWalker.StackFrame top = CLASSES.walk(Stream::findFirst).get();
        print("frame", top.getDeclaringClass(), top.getMethodName(), top.getDescriptor(), top.getMethodType(),
                top.getFileName(), top.getLineNumber());
        print("caller", Callee.caller(), Callee.class.getDeclaredMethod("caller").invoke(null),
                ((Callable<?>) Callee::caller).call());
        print("nested", CLASSES.<Long>walk(s -> s.mapToLong(f -> count(1, 0)).sum()));
        try {
            CLASSES.getCallerClass();
        } catch (IllegalCallerException e) {
            print("no caller", e);
        }
        Stream<?> escaped = CLASSES.walk(s -> s);
        show("escaped", escaped::count);
    }
}
