import parts.Trial;

/** A VerifyError says where the fault is and which types clash. */
public class ErrorDetails {
    public static void main(String[] args) {
        for (String text : new String[] {
            "operand | add(F)V 2 1 | iconst_0, fload 0, iadd, return",
            "local | load([[LA;)V 1 1 | nop, iload 0, return",
            "argument | call([I)V 1 1 | aload 0, invokestatic A.f(String)V, return",
            "new | cast()V 1 0 | nop, new A, checkcast A, return",
        }) {
            String[] lines = new Trial(Trial.assemble(text), 61).link().getMessage().split("\n");
            for (int i = 0; i < 6; i++) {
                System.out.println(lines[i]);
            }
        }
    }
}
