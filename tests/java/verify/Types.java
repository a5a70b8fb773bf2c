import parts.Trial;

/** What instructions need of the stack and the locals (JVMS 4.10.1.9). */
public class Types {
    public static void main(String[] args) {
        Trial.printAll("""
                underflow | m()V 1 0 | pop, return
                overflow | m()V 1 0 | iconst_0, dup, return
                overflow by half | m()V 1 0 | lconst_0, return
                float for int | m()V 2 0 | iconst_0, fconst_0, iadd, return
                ints for long | m()V 2 0 | iconst_0, iconst_0, lneg, return
                double for long | m()V 2 0 | dconst_0, lneg, return
                long shift count | m()V 4 0 | lconst_0, lconst_0, lshl, return
                null for int | m()V 1 0 | aconst_null, ineg, return
                int for object | m()V 1 0 | iconst_0, monitorenter, return
                unset local | m()V 1 1 | iload 0, return
                local of another type | m(F)V 1 1 | iload 0, return
                aload of an int | m(I)V 1 1 | aload 0, return
                astore of an int | m()V 1 1 | iconst_0, astore 0, return
                iinc of a float | m(F)V 0 1 | iinc 0 1, return
                half a long | m(J)V 1 2 | iload 1, return
                long without its first half | m(J)V 2 2 | iconst_0, istore 0, lload 0, return
                long without its second half | m(J)V 2 2 | iconst_0, istore 1, lload 0, return
                overlapping longs | m(J)V 2 3 | lconst_0, lstore 1, lload 0, return
                pop of half | m()V 2 0 | lconst_0, pop, return
                pop2 across a long | m()V 3 0 | lconst_0, iconst_0, pop2, return
                dup of half | m()V 4 0 | lconst_0, dup, return
                dup_x1 into a long | m()V 4 0 | lconst_0, iconst_0, dup_x1, return
                dup_x2 over a long | m()I 4 0 | lconst_0, iconst_0, dup_x2, pop, pop2, ireturn
                dup_x2 into a long | m()V 5 0 | lconst_0, iconst_0, iconst_0, dup_x2, return
                dup2_x1 into a long | m()V 6 0 | lconst_0, lconst_0, dup2_x1, return
                dup2_x2 of mixed | m()F 6 0 | lconst_0, iconst_0, fconst_0, dup2_x2, pop2, pop2, freturn
                swap of halves | m()V 2 0 | lconst_0, swap, return
                swap | m()I 2 0 | iconst_0, fconst_0, swap, ireturn

                iaload of bytes | m([B)V 2 1 | aload 0, iconst_0, iaload, return
                baload of booleans | m([Z)V 2 1 | aload 0, iconst_0, baload, return
                caload of shorts | m([S)V 2 1 | aload 0, iconst_0, caload, return
                aaload of ints | m([I)V 2 1 | aload 0, iconst_0, aaload, return
                aaload of arrays | m([[I)[I 2 1 | aload 0, iconst_0, aaload, areturn
                aaload of null | m()String 2 0 | aconst_null, iconst_0, aaload, areturn
                iaload of arrays | m([[I)V 2 1 | aload 0, iconst_0, iaload, return
                float index | m([I)V 2 1 | aload 0, fconst_0, iaload, return
                lastore of an int | m([J)V 3 1 | aload 0, iconst_0, iconst_0, lastore, return
                aastore of any object | m([StringLA;)V 3 2 | aload 0, iconst_0, aload 1, aastore, return
                aastore of an int | m([Object)V 3 1 | aload 0, iconst_0, iconst_0, aastore, return
                length of an object | m(Object)V 1 1 | aload 0, arraylength, return

                return from an int method | m()I 0 0 | return
                ireturn from a void method | m()V 1 0 | iconst_0, ireturn
                ireturn of a boolean | m()Z 1 0 | iconst_5, ireturn
                lreturn from a double method | m()D 2 0 | lconst_0, lreturn
                areturn of the wrong class | m(Object)String 1 1 | aload 0, areturn
                athrow of a string | m(String)V 1 1 | aload 0, athrow
                athrow of an array | m([LFault;)V 1 1 | aload 0, athrow
                putstatic of the wrong type | m()V 1 0 | fconst_0, putstatic A.f:I, return
                getfield of the wrong class | m(String)V 1 1 | aload 0, getfield A.f:I, return
                putfield of the wrong class | m(String)V 2 1 | aload 0, iconst_0, putfield A.f:I, return
                arguments swapped | m()V 2 0 | fconst_0, iconst_0, invokestatic A.f(IF)V, return
                no receiver | m()V 1 0 | iconst_0, invokevirtual A.f(I)V, return
                special on another | instance(Lq/Base;)V 1 2 | aload 1, invokespecial q/Base.f()V, return

                new is returned | m()Object 1 0 | new A, areturn
                new is passed | m()V 1 0 | new A, invokestatic A.f(Object)V, return
                new is called | m()V 1 0 | new A, invokevirtual A.f()V, return
                new is cast | m()V 1 0 | new A, checkcast A, return
                new is stored in an array | m([Object)V 3 1 | aload 0, iconst_0, new A, aastore, return
                new is locked | m()V 1 0 | new A, monitorenter, return
                new is tested | m()V 1 0 | new A, ifnull x, x:, frame, return
                new is compared | m()V 2 0 | new A, dup, if_acmpeq x, x:, frame, return
                copies are initialised | m()Object 2 1 | new A, dup, astore 0, invokespecial A.<init>()V, aload 0, areturn
                another is not | m()Object 2 0 | new A, new A, invokespecial A.<init>()V, areturn
                initialised twice | m()V 2 0 | make A, invokespecial A.<init>()V, return
                the parent's constructor | m()V 1 0 | new B, invokespecial A.<init>()V, return
                constructor on an int | m()V 1 0 | iconst_0, invokespecial A.<init>()V, return
                super() | <init>()V 1 1 | aload 0, invokespecial q/Base.<init>()V, return
                this() | <init>()V 1 1 | aload 0, invokespecial p/T.<init>()V, return
                no super() | <init>()V 0 1 | return
                throws instead | <init>()V 1 1 | aconst_null, athrow
                grandparent's constructor | <init>()V 1 1 | aload 0, invokespecial q/Root.<init>()V, return
                own field early | <init>()V 2 1 | aload 0, iconst_0, putfield p/T.own:I, aconst_null, athrow
                stores itself early | <init>()V 2 1 | aload 0, aload 0, putfield p/T.self:Object, aconst_null, athrow
                inherited field early | <init>()V 2 1 | aload 0, iconst_0, putfield p/T.guarded:I, aconst_null, athrow
                read early | <init>()V 1 1 | aload 0, getfield p/T.own:I, aconst_null, athrow
                super() on one path | <init>(I)V 1 2 | iload 1, ifeq x, aload 0, invokespecial q/Base.<init>()V, x:, frame, return
                catches super() and returns | <init>()V 1 1 | catch a b h, a:, aload 0, invokespecial q/Base.<init>()V, b:, return, h:, frame / Throwable, return
                catches super() and throws | <init>()V 1 1 | catch a b h, a:, aload 0, invokespecial q/Base.<init>()V, b:, return, h:, frame this / Throwable, athrow
                catches and constructs again | m()V 1 1 | catch a b h, n:, new A, astore 0, a:, aload 0, invokespecial A.<init>()V, b:, return, h:, frame @n / Throwable, pop, aload 0, invokespecial A.<init>()V, return

                own protected field | instance()V 1 1 | aload 0, getfield q/Base.guarded:I, return
                parent's protected field | m(Lq/Base;)V 1 1 | aload 0, getfield q/Base.guarded:I, return
                grandparent's | m(Lq/Base;)V 1 1 | aload 0, getfield q/Base.inherited:I, return
                sibling's protected field | m(LSibling;)V 2 1 | aload 0, iconst_0, putfield q/Base.guarded:I, return
                named through the sibling | m(LSibling;)V 1 1 | aload 0, getfield Sibling.guarded:I, return
                protected method | m(Lq/Base;)V 1 1 | aload 0, invokevirtual q/Base.guard()V, return
                protected method of null | m()V 1 0 | aconst_null, invokevirtual q/Base.guard()V, return
                protected constructor | m()V 2 0 | new q/Base, iconst_0, invokespecial q/Base.<init>(I)V, return
                clone of an object | m(Object)V 1 1 | aload 0, invokevirtual Object.clone()Object, return
                clone of an array | m([I)V 1 1 | aload 0, invokevirtual Object.clone()Object, return
                finalize of an array | m([I)V 1 1 | aload 0, invokevirtual Object.finalize()V, return
                """);
    }
}
