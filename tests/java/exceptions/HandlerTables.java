import support.World;

/** Exception tables that javac does not write. */
public class HandlerTables {
    static final String FAIL = "make java/lang/IllegalStateException, athrow";

    public static void main(String[] args) {
        World world = new World("");
        world.run("the first matching entry wins, not the closest", """
                catch a b wide java/lang/Exception, catch a b exact java/lang/IllegalStateException
                a:, %s, b:, exact:, ldc "exact", areturn, wide:, ldc "wide", areturn""".formatted(FAIL));
        world.run("the end of a range is outside it", """
                catch a b handler, a:, iconst_1, iconst_0, b:, idiv, aconst_null, areturn
                handler:, ldc "caught", areturn""");
        world.run("the start of a range is inside it", """
                catch a b handler, iconst_1, iconst_0, a:, idiv, b:, aconst_null, areturn
                handler:, ldc "caught", areturn""");
        world.run("a range splits a load from its use", """
                catch a b handler, aconst_null, astore 0, aload 0, a:, arraylength, b:, istore 1
                ldc "wrong", areturn, handler:, ldc "caught", areturn""");
        world.run("a handler inside its own range", """
                catch a b handler, iconst_0, istore 0, a:, %s
                handler:, iinc 0 1, iload 0, iconst_3, if_icmpeq b, athrow
                b:, iload 0, print I, areturn""".formatted(FAIL));
        world.run("a handler above its range", """
                catch a b handler, goto a, handler:, areturn, a:, %s, b:, aconst_null, areturn"""
                .formatted(FAIL));
        world.run("a handler that is also fallen into", """
                catch a b handler, iconst_0, istore 0, make java/lang/Error
                handler:, print Object, iinc 0 1, iload 0, iconst_2, if_icmpeq b, a:, %s, b:"""
                .formatted(FAIL));
        world.run("the operand stack is emptied", """
                catch a b handler, ldc "lost", lconst_1, a:, %s, b:, handler:, areturn"""
                .formatted(FAIL));

        World old = new World("""
                public class Old version 49
                    public static unbalancedExit()V { ldc "lock", monitorexit, return }
                    public static returnsHolding()V { make java/lang/Object, monitorenter, return }
                    public static throwsHolding()V { make java/lang/Object, monitorenter, %s }
                    public static synchronized releasesItsOwn()V {
                        ldc Old.class, monitorexit, return }
                    public static crossed()V {
                        ldc "a", monitorenter, ldc "b", monitorenter
                        ldc "a", monitorexit, ldc "b", monitorexit, return }
                    public static enterNull()V { aconst_null, monitorenter, return }
                """.formatted(FAIL));
        for (String method : new String[] {"unbalancedExit", "returnsHolding", "throwsHolding",
                 "releasesItsOwn", "crossed", "enterNull"}) {
            support.Show.thrownBy(method, () -> old.call("Old." + method));
        }
    }
}
