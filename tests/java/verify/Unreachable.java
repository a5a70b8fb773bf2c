// modes: comp
// tags: sanitize
import support.World;

/** Before version 50, code that nothing reaches need not make sense, and must not disturb the rest. */
public class Unreachable {
    static final String[] NONSENSE = {
        "pop2, pop2, iadd, athrow",
        "aload 3, getfield gone/Away.x:J, lreturn",
        "ret 2",
        "back:, jsr back",
        "back:, jsr back, nop",
        "dup2_x2, monitorexit, goto live",
        "invokevirtual java/lang/invoke/MethodHandle.invokeExact(JJ)I, ireturn",
        "tableswitch live 0 live live",
        "catch from to to, from:, swap, arraylength, to:, return",
    };

    public static void main(String[] args) {
        for (String nonsense : NONSENSE) {
            new World("""
                    public class Old version 49
                        public static before()Object {
                            goto live, %s
                            live:, ldc "x", invokestatic Old.constant(Object)Ljava/lang/invoke/MethodHandle;
                            invokevirtual java/lang/invoke/MethodHandle.invoke()Object, areturn }
                        public static after()Object { live:, ldc "after", areturn, %1$s }
                        static constant(Object)Ljava/lang/invoke/MethodHandle; {
                            ldc Object.class, aload 0
                            invokestatic java/lang/invoke/MethodHandles.constant(Ljava/lang/Class;Object)Ljava/lang/invoke/MethodHandle;
                            areturn }
                    """.formatted(nonsense)) {
                {
                    showCall(nonsense, "Old.before");
                    showCall("  at the end", "Old.after");
                }
            };
        }
        new World("""
                public class Old version 49
                public static run()Object { goto start, sub:, astore 0, ldc "never returned", areturn, start:, jsr sub }
                """).showCall("a last jsr that is reached", "Old.run");
        for (String handler : new String[] {"pop2, return", "dconst_0, ".repeat(50) + "return"}) {
            new World("""
                    public class Old version 49
                        public static fail()Object {
                            catch from to to, goto live, from:, nop, to:, %s
                            live:, aconst_null, arraylength, aconst_null, areturn }
                    """.formatted(handler)).showCall("a null message, past a dead handler", "Old.fail");
        }
    }
}
