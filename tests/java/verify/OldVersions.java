import support.Assembler;
import support.Show;

/** A class that uses jsr and ret verifies and runs in every version that allows them. */
public class OldVersions extends ClassLoader {
    public static void main(String[] args) {
        byte[] bytes = Assembler.assembleOne("""
                public class Old version 49
                    public static divide(I)I {
                        catch from to failed
                        iconst_0, istore 1
                        from:, bipush 100, iload 0, idiv, istore 2, to:
                        jsr outer, iload 2, iload 1, iadd, ireturn
                        failed:, astore 2, jsr outer, aload 2, athrow
                        outer:, astore 3, jsr inner, jsr inner, ret 3
                        inner:, astore 4, iinc 1 1000, iload 1, print I, ret 4 }
                """);
        for (int[] version : new int[][] {{45, 0}, {45, 3}, {46, 0}, {47, 0}, {48, 0}, {49, 0},
                {50, 0}, {51, 0}}) {
            bytes[5] = (byte) version[1];
            bytes[7] = (byte) version[0];
            Class<?> old = new OldVersions().defineClass("Old", bytes, 0, bytes.length);
            for (int divisor : new int[] {7, 0}) {
                Show.show(version[0] + "." + version[1] + " by " + divisor, () -> {
                    try {
                        return old.getMethod("divide", int.class).invoke(null, divisor);
                    } catch (VerifyError error) {
                        return "refused";
                    }
                });
            }
        }
    }
}
