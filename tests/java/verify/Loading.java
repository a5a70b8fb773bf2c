import parts.Trial;

/** Which types are assignable and merge to what, and which classes are loaded to find out. */
public class Loading {
    private static final String[] TYPES = {
        "Object", "LA;", "LB;", "LFace;", "LMissing;", "Ljava/lang/Cloneable;",
        "[Object", "[LA;", "[LB;", "[LFace;", "[Ljava/io/Serializable;", "[I", "[B", "[[I", "[[LB;",
    };

    public static void main(String[] args) {
        StringBuilder cases = new StringBuilder("""
                only named | m(LMissing;)LMissing; 1 1 | aload 0, checkcast Missing, areturn
                null | m()LMissing; 1 0 | aconst_null, areturn
                created | m()V 2 0 | make Missing, iconst_0, anewarray Absent, return
                arguments | m(LB;LFlaw;Object)V 3 3 | aload 0, aload 1, aload 2, invokestatic p/T.f(LA;LFault;LOther;)V, return
                receiver | m(LB;LFlaw;)V 2 2 | aload 0, aload 1, invokevirtual A.f(LFault;)V, return
                interface receiver | m(LMissing;)V 1 1 | aload 0, invokeinterface Other.f()V, return
                field | m(LB;LFlaw;)V 2 2 | aload 0, aload 1, putfield A.f:LFault;, return
                thrown | m(LFlaw;)V 1 1 | aload 0, athrow
                caught first | m(LB;)LA; 1 1 | catch a h h Flaw, a:, aload 0, areturn, h:, frame / Flaw, athrow
                caught and missing | m()V 1 0 | catch a h h Missing, a:, return, h:, frame / Object, return
                frames | m(LB;LFlaw;)V 1 2 | aload 1, goto x, x:, frame A / Fault, return
                cousins | m(ILC;LD;)LA; 1 3 | iload 0, ifeq x, aload 2, astore 1, x:, frame I A, aload 1, areturn
                cousins, too narrow | m(ILC;LD;)LB; 1 3 | iload 0, ifeq x, aload 2, astore 1, x:, frame I A, aload 1, areturn
                cousins on the stack | m(ILC;LD;)LA; 2 3 | aload 1, iload 0, ifeq x, pop, aload 2, x:, frame / A, areturn
                """);
        for (String a : TYPES) {
            for (String b : TYPES) {
                cases.append("""
                        #1 to #2 | m(#1)#2 1 1 | aload 0, areturn
                        #1 meets #2 | m(I#1#2)#2 1 3 | iload 0, ifeq x, aload 2, astore 1, x:, aload 1, areturn
                        """.replace("#1", a).replace("#2", b));
            }
        }
        Trial.printAll(cases.toString());
    }
}
