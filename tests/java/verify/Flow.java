// tags: slice
import parts.Trial;

/** Stack maps, the meeting of paths, and subroutines (JVMS 4.10.1.4 and 4.10.2). */
public class Flow {
    public static void main(String[] args) {
        Trial.printAll("""
                no frame at a target | m()V 0 0 | goto x, x:, return
                no frame after a return | m()V 0 0 | return, return
                no frame at a handler | m()V 1 0 | catch a h h, a:, return, h:, athrow
                frame with another local | m(I)V 0 1 | goto x, x:, frame F, return
                frame with another stack | m()V 1 0 | iconst_0, goto x, x:, frame, return
                falls into another frame | m(I)V 0 1 | nop, frame F, return
                frame forgets a local | m(I)V 1 1 | nop, frame, iload 0, return
                frame forgets an operand | m()V 1 0 | iconst_0, frame / top, pop, return
                frame forgets this | <init>()V 0 1 | nop, frame, return
                frame of a new | m()V 1 0 | n:, new A, frame / @n, invokespecial A.<init>()V, return
                frame of no new | m()V 1 0 | n:, nop, frame / @n, return
                frame with too many locals | m()V 0 1 | return, frame J, return
                frame with too many operands | m()V 1 0 | return, frame / I I, return
                handler with another catch | m()V 1 0 | catch a h h, a:, return, h:, frame / Fault, return
                handler sees before a store | m(I)V 1 1 | catch a b h, fconst_0, a:, fstore 0, b:, return, h:, frame I / Throwable, pop, iload 0, return
                handler sees after a store | m(I)V 1 1 | catch a b h, fconst_0, a:, fstore 0, nop, b:, return, h:, frame I / Throwable, pop, iload 0, return
                later range, same locals | m(F)V 1 1 | catch a b g, catch b c h, a:, nop, b:, nop, c:, return, g:, frame / Throwable, athrow, h:, frame I / Throwable, pop, iload 0, return
                empty attribute | m()V 0 0 | attribute StackMapTable, return
                table cut short | m()V 0 0 | attribute StackMapTable 0 1, return
                table too long | m()V 0 0 | attribute StackMapTable 0 0 0, return
                reserved form | m()V 0 0 | attribute StackMapTable 0 1 128 0 0, return
                unknown item | m()V 1 0 | attribute StackMapTable 0 1 64 9, return
                item of no class | m()V 1 0 | attribute StackMapTable 0 1 64 7 0 1, return
                frame past the end | m()V 0 0 | attribute StackMapTable 0 1 1, return
                frame inside | m()V 1 0 | attribute StackMapTable 0 1 1, bipush 0, return
                chops too many | m(I)V 0 1 | attribute StackMapTable 0 1 249 0 0, return
                chops a long | m(IJ)V 1 3 | attribute StackMapTable 0 1 250 0 0, iload 0, return
                appends | m()V 2 2 | attribute StackMapTable 0 1 252 0 2 4, lconst_0, lstore 0, lload 0, return

                heights differ | m(I)V 1 1 | iload 0, ifeq x, iconst_0, x:, return
                operands differ | m(I)V 2 1 | iconst_0, iload 0, ifeq x, pop, fconst_0, x:, return
                locals differ, unused | m(I)V 1 1 | iload 0, ifeq x, fconst_0, fstore 0, x:, return
                locals differ, used | m(I)V 1 1 | iload 0, ifeq x, fconst_0, fstore 0, x:, iload 0, return
                loop grows the stack | m()V 9 0 | x:, iconst_0, goto x
                loop changes a local | m(I)V 1 1 | x:, iload 0, pop, fconst_0, fstore 0, goto x
                new in a loop | m()V 1 1 | x:, new A, astore 0, goto x

                subroutine | m()V 1 1 | jsr s, return, s:, astore 0, ret 0
                wide subroutine | m()V 1 301 | jsr s, return, s:, astore 300, ret 300
                no room for the address | m()V 0 1 | jsr s, return, s:, return
                ret of an int | m(I)V 0 1 | ret 0
                address is loaded | m()V 1 1 | jsr s, return, s:, astore 0, aload 0, return
                address is copied | m()V 2 2 | jsr s, return, s:, dup, astore 0, astore 1, ret 1
                address is passed | m()V 1 0 | jsr s, return, s:, invokestatic A.f(Object)V, return
                recursion | m()V 1 1 | jsr s, return, s:, astore 0, jsr s, ret 0
                two rets | m(I)V 1 2 | jsr s, return, s:, astore 1, iload 0, ifeq x, ret 1, x:, ret 1
                returns twice | m()V 1 1 | jsr s, ret 0, s:, astore 0, ret 0
                returns from the outer one | m()V 1 2 | jsr s, return, s:, astore 0, jsr t, return, t:, astore 1, ret 0
                falls into a subroutine | m()V 1 1 | jsr s, aconst_null, s:, astore 0, ret 0
                jsr at the end | m()V 1 1 | goto x, s:, astore 0, ret 0, x:, jsr s
                callers' heights differ | m()V 2 1 | jsr s, iconst_0, jsr s, return, s:, astore 0, ret 0
                untouched local | m(I)V 1 2 | jsr s, iload 0, i2f, fstore 0, jsr s, fload 0, return, s:, astore 1, ret 1
                changed local | m(I)V 1 2 | jsr s, iload 0, return, s:, astore 1, fconst_0, fstore 0, ret 1
                changed further in | m(I)V 1 3 | jsr s, iload 0, return, s:, astore 1, jsr t, ret 1, t:, astore 2, fconst_0, fstore 0, ret 2
                changed in a handler | m(I)V 1 2 | catch a b h, jsr s, iload 0, return, s:, astore 1, a:, nop, b:, ret 1, h:, pop, fconst_0, fstore 0, goto b
                half a long is changed | m(J)V 2 3 | jsr s, lload 0, return, s:, astore 2, iconst_0, istore 1, ret 2
                new on the stack | m()V 2 1 | new A, jsr s, invokespecial A.<init>()V, return, s:, astore 0, ret 0
                new in a local | m()V 1 2 | new A, astore 1, jsr s, aload 1, invokespecial A.<init>()V, return, s:, astore 0, ret 0
                new from a subroutine | m()V 1 1 | jsr s, invokespecial A.<init>()V, return, s:, astore 0, new A, ret 0
                super() in a subroutine | <init>()V 1 2 | jsr s, aload 0, getfield p/T.own:I, return, s:, astore 1, aload 0, invokespecial q/Base.<init>()V, ret 1
                """);
    }
}
