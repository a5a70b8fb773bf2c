import parts.Trial;

/** The static constraints of JVMS 4.9.1. Entry 2 of the pool is a class, and entry 1 is its name. */
public class Operands {
    public static void main(String[] args) {
        Trial.printAll("""
                plain | m()V 0 0 | return
                no such opcode | m()V 0 0 | bytes 250
                cut short | m()V 1 0 | return, bytes 17 0
                wide of the wrong thing | m()V 1 1 | bytes 196 96 0 0, return
                wide load | m(I)V 1 1 | bytes 196 21 0 0, return
                wide iinc | m(I)V 1 1 | iinc 0 1000, return
                falls off the end | m()V 0 0 | nop
                dead code falls off the end | m()V 0 0 | return, frame, nop
                dead code with a bad operand | m()V 1 0 | return, frame, iload 3, return
                dead code with a bad type | m()V 1 0 | return, frame, iadd, return
                branch before the start | m()V 0 0 | bytes 167 255 255
                branch past the end | m()V 0 0 | bytes 167 0 3
                branch into an instruction | m()V 0 0 | bytes 167 0 1
                far branch | m()V 0 0 | bytes 200 127 255 255 255
                load past the locals | m()V 1 1 | iload 1, return
                store past the locals | m()V 1 1 | iconst_0, istore 1, return
                long in the last local | m()V 2 1 | lconst_0, lstore 0, return
                load of a long from the last local | m(I)V 2 1 | lload 0, return
                iinc past the locals | m()V 0 1 | iinc 1 1, return
                entry 0 | m()V 1 0 | bytes 18 0, return
                entry past the pool | m()V 1 0 | bytes 19 1 0, return
                ldc of text | m()V 1 0 | bytes 18 1, return
                ldc of a class | m()V 1 0 | bytes 18 2, return
                ldc2_w of a class | m()V 2 0 | bytes 20 0 2, return
                getstatic of a class | m()V 1 0 | bytes 178 0 2, return
                invokestatic of a class | m()V 1 0 | bytes 184 0 2, return
                invokedynamic of a class | m()V 1 0 | bytes 186 0 2 0 0, return
                new of text | m()V 1 0 | bytes 187 0 1, return
                new of an array | m()V 1 0 | new [I, return
                newarray of type 3 | m()V 1 0 | iconst_0, bytes 188 3, return
                newarray of type 12 | m()V 1 0 | iconst_0, bytes 188 12, return
                255 dimensions | m()V 1 0 | iconst_0, anewarray #I, return
                256 dimensions | m()V 1 0 | iconst_0, anewarray #[I, return
                multianewarray of a class | m()V 1 0 | iconst_0, multianewarray A 1, return
                multianewarray of none | m()V 1 0 | multianewarray [I 0, return
                multianewarray of too many | m()V 2 0 | iconst_0, dup, multianewarray [I 2, return
                field of an array | m([I)V 1 1 | aload 0, getfield [I.length:I, return
                static method of an interface | m()V 0 0 | invokestatic Face.f()V interface, return
                virtual method of an interface | m()V 1 0 | aconst_null, invokevirtual Face.f()V interface, return
                constructor by invokevirtual | m()V 1 0 | new A, invokevirtual A.<init>()V, return
                class initialiser | m()V 1 0 | aconst_null, invokeinterface Face.<clinit>()V, return
                special, own | instance()V 1 1 | aload 0, invokespecial p/T.f()V, return
                special, parent | instance()V 1 1 | aload 0, invokespecial q/Base.f()V, return
                special, grandparent | instance()V 1 1 | aload 0, invokespecial q/Root.f()V, return
                special, stranger | instance()V 1 1 | aload 0, invokespecial A.f()V, return
                special, own interface | instance()V 1 1 | aload 0, invokespecial Face.f()V interface, return
                special, other interface | instance()V 1 1 | aload 0, invokespecial Other.f()V interface, return
                sorted keys | m()V 1 0 | iconst_0, lookupswitch x 1 x 2 x, x:, frame, return
                unsorted keys | m()V 1 0 | iconst_0, lookupswitch x 2 x 1 x, x:, frame, return
                equal keys | m()V 1 0 | iconst_0, lookupswitch x 1 x 1 x, x:, frame, return
                negative count of keys | m()V 1 0 | iconst_0, bytes 171 0 0 0 0 0 11 255 0 0 0, return
                table upside down | m()V 1 0 | iconst_0, bytes 170 0 0 0 0 0 15 0 0 0 2 0 0 0 1, return
                padding | m()V 1 0 | iconst_0, bytes 171 7 7 0 0 0 11 0 0 0 0, frame, return
                range starts inside | m()V 1 0 | catch a b h, bytes 16, a:, bytes 0, b:, return, h:, frame / Throwable, athrow
                range ends inside | m()V 1 0 | catch a b h, a:, bytes 16, b:, bytes 0, return, h:, frame / Throwable, athrow
                handler inside | m()V 1 0 | catch a b h, a:, nop, b:, bytes 16, h:, bytes 0, return
                handler at 0 | m()V 1 0 | catch a b a, a:, nop, b:, return
                catches a string | m()V 1 0 | catch a h h java/lang/String, a:, return, h:, frame / Object, return
                catches an array | m()V 1 0 | catch a h h [I, a:, return, h:, frame / Object, return
                no room to catch | m()V 0 0 | catch a h h, a:, return, h:, frame, return
                """.replace("#", "[".repeat(254)));
    }
}
