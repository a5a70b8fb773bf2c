import support.World;

/** A final field is set only by its own class and, from version 53, only in its initialisers. */
public class FinalFields {
    public static void main(String[] args) {
        for (int version : new int[] {52, 53}) {
            World world = new World("""
                    public class Owner version %d
                        public final own:I
                        public static final shared:I
                        static <clinit>()V { iconst_1, putstatic Owner.shared:I, return }
                        public <init>()V {
                            aload 0, invokespecial Object.<init>()V
                            aload 0, iconst_1, putfield Owner.own:I, return }
                        public set()V { aload 0, iconst_2, putfield Owner.own:I, return }
                        public static setShared()V { iconst_2, putstatic Owner.shared:I, return }
                    """.formatted(version));
            world.link(version + ", in a method", "make Owner, invokevirtual Owner.set()V");
            world.link(version + ", in a static method", "invokestatic Owner.setShared()V");
            world.link(version + ", from outside", "make Owner, iconst_3, putfield Owner.own:I");
            world.link(version + ", after a read",
                    "getstatic Owner.shared:I, dup, print I, putstatic Owner.shared:I");
        }
    }
}
