// modes: every
import support.World;

/** A static field's ConstantValue is in place before the class's initialiser runs. */
public class ConstantValues {
    public static void main(String[] args) {
        World world = new World("""
                public class Holder
                    public static final z:Z = 1
                    public static final b:B = -3
                    public static final c:C = 65535
                    public static final s:S = -300
                    public static final j:J = -9000000000L
                    public static final f:F = 1.5f
                    public static final d:D = -2.5d
                    public static final text:String = "한글"
                    public static notFinal:I = 4
                    public final notStatic:I = 5
                    static <clinit>()V {
                        getstatic Holder.z:Z, print I, getstatic Holder.b:B, print I
                        getstatic Holder.c:C, print I, getstatic Holder.s:S, print I
                        getstatic Holder.j:J, print J, getstatic Holder.f:F, print F
                        getstatic Holder.d:D, print D, getstatic Holder.text:String, print Object
                        getstatic Holder.notFinal:I, print I
                        bipush 40, putstatic Holder.notFinal:I, return }
                public class Parent
                    static <clinit>()V { getstatic Child.early:I, print I, return }
                public class Child extends Parent
                    public static final early:I = 6
                """);
        world.run("the initialiser has the last word", "getstatic Holder.notFinal:I, print I");
        world.run("an instance field ignores it", "make Holder, getfield Holder.notStatic:I, print I");
        world.run("strings are interned",
                "getstatic Holder.text:String, ldc \"한글\", if_acmpeq end, say differs, end:");
        world.run("set before the superclass initialises", "make Child");
    }
}
