// tags: sanitize
import support.World;

/** Control flow that javac never emits: operands that stay on the stack through loops and joins. */
public class StackAcrossBranches {
    public static void main(String[] args) {
        World world = new World("");
        world.run("loop counter and sum on the stack", """
                iconst_0, bipush 10
                loop:, dup_x1, iadd, swap, iconst_1, isub, dup, ifgt loop
                print I, print I""");
        world.run("operands swapped on each trip", """
                iconst_3, istore 0, ldc "a", ldc "b"
                loop:, swap, iinc 0 -1, iload 0, ifne loop
                print Object, print Object""");
        world.run("old value of a local survives a loop that changes it", """
                iconst_1, istore 0, iload 0
                loop:, iinc 0 1, iload 0, iconst_5, if_icmplt loop
                print I, iload 0, print I""");
        world.run("locals exchanged through the stack", """
                ldc 1L, lstore 0, ldc 2L, lstore 2, lload 0, lload 2, lstore 0, lstore 2
                lload 0, print J, lload 2, print J""");
        world.run("half of a long local overwritten", """
                ldc 81985529216486895L, lstore 0, lload 0, iconst_m1, istore 1, print J
                iconst_5, istore 1, iload 1, ldc -1L, lstore 0, print I""");
        world.run("local changes its type", """
                ldc "text", astore 0, aload 0, ldc 1.5f, fstore 0, fload 0, iconst_2, istore 0
                invokestatic java/lang/System.gc()V, iload 0, print I, print F, print Object""");
        world.run("store is a branch target", """
                iconst_1, iconst_2, iconst_1, ifne join, iadd, iconst_5, iconst_5, imul
                join:, istore 0, print I, iload 0, print I""");
        world.run("branch on a comparison is a branch target", """
                iconst_m1, iconst_1, ifne test, pop, lconst_1, lconst_0, lcmp
                test:, iflt less, say greater, goto end, less:, say less, end:""");
        world.run("results of comparisons as values", """
                lconst_0, lconst_1, lcmp, print I, ldc NaNf, fconst_0, fcmpl, print I
                ldc NaNf, fconst_0, fcmpg, print I, dconst_0, ldc NaNd, dcmpl, print I
                dconst_0, ldc NaNd, dcmpg, dup, ifeq end, dup, print I, end:, print I""");
        world.run("branch to the next instruction", """
                iconst_4, dup, ifeq next, next:, goto last, last:, nop, print I""");
        world.run("code reached only from below", """
                ldc 7L, goto below, above:, ladd, print J, goto end, below:, dup2, goto above, end:""");
        world.run("loop with two entries", """
                iconst_0, istore 0, iconst_1, iconst_1, ifne second
                first:, iconst_2, imul, second:, iconst_1, iadd, iinc 0 1, iload 0, iconst_4
                if_icmplt first, print I""");
        world.run("switch as a loop", """
                ldc "held", iconst_0
                again:, dup, print I, iconst_1, iadd, dup, tableswitch end 1 again again
                end:, pop, print Object""");
        world.run("uninitialised object in a local", """
                new java/lang/StringBuilder, astore 0, aload 0, aload 0
                invokestatic java/lang/System.gc()V, ldc "made"
                invokespecial java/lang/StringBuilder.<init>(String)V, print Object
                aload 0, print Object""");
        world.run("operands left behind by a return", "lconst_1, fconst_1, ldc \"top\", areturn");
        for (int padding = 0; padding < 4; padding++) {
            world.run("switch alignment", "nop, ".repeat(padding).concat("""
                    iconst_2, tableswitch no 1 no yes, no:, say wrong
                    yes:, bipush 9, lookupswitch no -9 no 9 end, end:"""));
        }
    }
}
