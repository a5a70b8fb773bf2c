// modes: every verify comp
import support.World;

/** jsr and ret, which compilers before Java 6 used for finally. */
public class Subroutines {
    public static void main(String[] args) {
        World world = new World("""
                public class Old version 49
                    public static twoCallers()V {
                        jsr sub, say between, jsr sub, return
                        sub:, astore 0, say inside, ret 0 }
                    public static nested()V {
                        jsr outer, say done, return
                        outer:, astore 0, jsr inner, jsr inner, ret 0
                        inner:, astore 1, say inner, ret 1 }
                    public static cleanUp(I)I {
                        catch from to failed
                        from:, bipush 100, iload 0, idiv, istore 1, to:, jsr sub, iload 1, ireturn
                        failed:, astore 1, jsr sub, aload 1, athrow
                        sub:, astore 2, invokestatic java/lang/System.gc()V, say finally, ret 2 }
                    public static localOfEitherType()V {
                        ldc 305419896, istore 0, jsr sub, iload 0, print I
                        make java/util/ArrayList, astore 0, jsr sub, aload 0, print Object, return
                        sub:, astore 1, invokestatic java/lang/System.gc()V, ret 1 }
                    public static operandsPassThrough()V {
                        iconst_3, jsr square, jsr square, print I, return
                        square:, astore 300, dup, imul, ret 300 }
                    public static neverReturns()V {
                        jsr sub, say wrong, return
                        sub:, pop, say left, return }
                    public static leavesByGoto()V {
                        iconst_0, istore 0
                        loop:, iinc 0 1, jsr sub, iload 0, print I, return
                        sub:, astore 1, iload 0, iconst_3, if_icmplt loop, ret 1 }
                    public static far()V {
                        jsr sub, say back, return
                        %s return
                        sub:, astore 0, say far, ret 0 }
                """.formatted("nop, ".repeat(33000)));
        for (String method : new String[] {"twoCallers", "nested", "localOfEitherType",
                 "operandsPassThrough", "neverReturns", "leavesByGoto", "far"}) {
            world.showCall(method, "Old." + method);
        }
        world.showCall("finally after a result", "Old.cleanUp", 5);
        world.showCall("finally after a throw", "Old.cleanUp", 0);
    }
}
